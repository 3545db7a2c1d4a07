package e2e

import (
	"flag"
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/belfry-hub/belfry/internal/testbed"
)

var (
	program     string
	sharedRedis testbed.Store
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
	if sharedRedis, err = startSharedRedis(); err != nil {
		return err
	}
	defer sharedRedis.Close()
	m.Run()
	return nil
}

func startSharedRedis() (testbed.Store, error) {
	switch shape := os.Getenv("BELFRY_TEST_REDIS"); shape {
	case "":
		return testbed.StartRedis(testbed.RedisOptions{})
	case "cluster":
		return testbed.StartCluster(testbed.RedisOptions{})
	case "sentinel":
		return testbed.StartSentinel(testbed.RedisOptions{})
	default:
		return nil, fmt.Errorf("BELFRY_TEST_REDIS: %q is neither cluster nor sentinel", shape)
	}
}
