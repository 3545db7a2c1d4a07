package examples_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belfry-hub/belfry/internal/testbed"
)

// A shop is examples/shop, with its customer's page open.
type shop struct {
	*socket
	url, belfry string
}

func openShop(t *testing.T, program string, args ...string) shop {
	env := startNode(t, testbed.Settings{"BELFRY_ALLOWED_ORIGINS": "http://127.0.0.1:*"})
	url := must(start(t, env.Command(program, append(args, "-addr=127.0.0.1:0")...)).Await(`Open (\S+)\n`))[1]
	s := shop{openPage(t, url), url, env["BELFRY_URL"]}
	s.next("synced")
	return s
}

func (s shop) post(path string) string { return fetch(s.t, "POST", s.url+path, "", "") }

func (s shop) schedules() string {
	return fetch(s.t, "GET", s.belfry+"/v1/schedules", testbed.APIKey, "")
}

func (s shop) expectSent(prefix string) {
	s.t.Helper()
	if got := s.next("message").Title; !strings.HasPrefix(got, prefix) {
		s.t.Fatalf("the worker sent %q, want %q", got, prefix)
	}
}

func TestShop(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "shop")
	run(t, exec.Command("go", "build", "-o", program, "./shop"))

	t.Run("an unpaid order is cancelled, and emailed if unread", func(t *testing.T) {
		s := openShop(t, program, "-pay-within=10ms", "-email-after=10ms")
		order := s.post("/orders")
		s.expect("Order " + order + " was cancelled")
		s.expectSent("Email: Order " + order + " was cancelled")
	})

	t.Run("paying calls the cancelling off, and brings a request for a rating", func(t *testing.T) {
		s := openShop(t, program, "-pay-within=30m", "-rate-after=10ms")
		order := s.post("/orders")
		if waiting := s.schedules(); !strings.Contains(waiting, "unpaid:"+order) {
			t.Fatalf("the order has no timer: %s", waiting)
		}
		s.post("/orders/" + order + "/pay")
		s.expect("Order " + order + " is paid")
		s.expect("How was order " + order + "?")
		if waiting := s.schedules(); strings.Contains(waiting, "unpaid:"+order) {
			t.Errorf("the timer still waits: %s", waiting)
		}
	})

	t.Run("the code overtakes the marketing", func(t *testing.T) {
		s := openShop(t, program)
		s.post("/verify")
		s.expectSent("SMS: Your code is")
		s.expectSent("Email: Our spring sale")
	})

	t.Run("the reminder keeps the customer's time", func(t *testing.T) {
		first := must(time.Parse(time.RFC3339, openShop(t, program).post("/remind?timezone=Asia/Tokyo")))
		if local := first.Add(9 * time.Hour); local.Format("15:04") != "09:00" || local.Weekday()%time.Saturday == time.Sunday {
			t.Errorf("the first reminder is at %s in Tokyo", local.Format("Mon 15:04"))
		}
	})
}
