package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/belfry-hub/belfry/internal/testbed"
)

var (
	program string
	// plainProgram is program without the race detector.
	plainProgram func() (string, error)
	sharedRedis  testbed.Store
	sharedShape  = cmp.Or(os.Getenv("BELFRY_TEST_REDIS"), "standalone")
)

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		log.Fatal(err)
	}
}

func run(m *testing.M) error {
	// The tests mostly wait, so more of them than there are cores run at once. -parallel overrides this.
	if err := flag.Set("test.parallel", "8"); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "belfry-e2e-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if program, err = testbed.Build(dir, true); err != nil {
		return err
	}
	plainProgram = sync.OnceValues(func() (string, error) { return testbed.Build(filepath.Join(dir, "plain"), false) })
	if sharedRedis, err = startSharedRedis(); err != nil {
		return err
	}
	defer sharedRedis.Close()
	m.Run()
	return nil
}

// shapes are the ways to run Redis, by their names in BELFRY_TEST_REDIS.
var shapes = map[string]func(testbed.RedisOptions) (testbed.Store, error){
	"standalone": func(options testbed.RedisOptions) (testbed.Store, error) { return testbed.StartRedis(options) },
	"sentinel": func(options testbed.RedisOptions) (testbed.Store, error) {
		return steady(testbed.StartSentinel(options))
	},
	"cluster": func(options testbed.RedisOptions) (testbed.Store, error) {
		return steady(testbed.StartCluster(options))
	},
}

type failsOver interface {
	testbed.Store
	Steady() error
}

func steady(store failsOver, err error) (testbed.Store, error) {
	if err != nil {
		return nil, err
	}
	return store, store.Steady()
}

func startSharedRedis() (testbed.Store, error) {
	start := shapes[sharedShape]
	if start == nil {
		return nil, fmt.Errorf("BELFRY_TEST_REDIS: %q is not standalone, sentinel or cluster", sharedShape)
	}
	return start(testbed.RedisOptions{})
}

// onePass is for a test that the shared Redis has no bearing on, so that a
// pass on Sentinel or Cluster would only repeat it.
func onePass(t *testing.T) {
	t.Helper()
	if sharedShape != "standalone" {
		t.Skip("runs in the standalone pass")
	}
}
