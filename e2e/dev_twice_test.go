package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belfry-hub/belfry/internal/testbed"
)

func TestSecondDevKeepsOffTheFirstOnesData(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first, browser, _ := startDev(t, dir, nil)
	second, err := testbed.Start(settings{}.Command(program, "dev", "--addr=127.0.0.1:0", "--dir="+dir))
	check(t, err)
	if second.Wait() == nil || !mentions(second.Log(), "already running", browser.base, "--dir") {
		t.Fatalf("the second dev was not refused:\n%s", second.Log())
	}

	third, err := testbed.Start(settings{}.Command(program, "dev", "--addr="+strings.TrimPrefix(browser.base, "http://"), "--dir="+t.TempDir()))
	check(t, err)
	if third.Wait() == nil || !mentions(third.Log(), "set --addr") {
		t.Fatalf("a taken port has no remedy:\n%s", third.Log())
	}

	// What a killed dev leaves behind holds up nobody.
	file := filepath.Join(dir, "node.json")
	left, err := os.ReadFile(file)
	check(t, err)
	check(t, first.Stop())
	check(t, os.WriteFile(file, left, 0o600))
	startDev(t, dir, nil)
}

func TestDevAdmitsLocalPagesOnAnyPort(t *testing.T) {
	t.Parallel()
	_, browser, token := startDev(t, t.TempDir(), settings{"PATH": t.TempDir()})
	for _, origin := range []string{"http://localhost", "http://localhost:5173", "http://127.0.0.1"} {
		browser.with("Origin", origin).connect("demo", using(token)).close()
	}
}
