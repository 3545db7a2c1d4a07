package testbed

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/redis/go-redis/v9"
)

const masterName = "belfry"

// Sentinel is a master and a replica, watched by three sentinels.
type Sentinel struct {
	// Group lists the first master, then its replica.
	Group
	Sentinels Group
}

// StartSentinel returns once the sentinels know each other and the replica.
// A master that is silent for 2 s is failed over.
func StartSentinel(options RedisOptions) (*Sentinel, error) {
	s := &Sentinel{}
	if err := s.form(options); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Sentinel) form(options RedisOptions) error {
	master, err := StartRedis(options)
	if err != nil {
		return err
	}
	s.Group = Group{master}
	replica, err := StartRedis(options.with("--replicaof", loopback, master.port))
	if err != nil {
		return err
	}
	s.Group = append(s.Group, replica)
	if err := s.Group[1:].await("master_link_status:up", "INFO", "replication"); err != nil {
		return err
	}
	config := fmt.Sprintf(`sentinel monitor %[1]s %[2]s %[3]s 2
sentinel down-after-milliseconds %[1]s 2000
sentinel failover-timeout %[1]s 5000
`, masterName, loopback, master.port)
	own := options.Access.ofSentinels()
	if own.Password != "" {
		config += fmt.Sprintf("sentinel auth-pass %s %q\nsentinel sentinel-pass %q\n", masterName, options.Access.Password, own.Password)
	}
	if own.User != "" {
		config += fmt.Sprintf("sentinel auth-user %s %s\nsentinel sentinel-user %[2]s\n", masterName, own.User)
	}
	for range 3 {
		sentinel, err := startServer(config, RedisOptions{Access: own, Args: []string{"--sentinel"}})
		if err != nil {
			return err
		}
		s.Sentinels = append(s.Sentinels, sentinel)
	}
	return s.Sentinels.await("slaves=1,sentinels=3", "INFO", "sentinel")
}

// Failover promotes the replica while the old master stays up, and returns the new master.
func (s *Sentinel) Failover() (*Redis, error) {
	promoted := s.Group[0]
	if s.Sentinels[0].says("address="+promoted.Addr, "INFO", "sentinel") == nil {
		promoted = s.Group[1]
	}
	if err := Poll(func() error { return s.Sentinels[0].Do("SENTINEL", "FAILOVER", masterName).Err() }); err != nil {
		return nil, err
	}
	return promoted, s.Sentinels.await("address="+promoted.Addr, "INFO", "sentinel")
}

// Steady makes the sentinels wait a minute before they fail over, so that a busy machine causes no failover.
func (s *Sentinel) Steady() error {
	return s.Sentinels.await("OK", "SENTINEL", "SET", masterName, "down-after-milliseconds", 60_000)
}

// URL implements Store.
func (s *Sentinel) URL() string {
	address := s.Group[0].access.url("+sentinel") + strings.Join(s.Sentinels.addrs(), ",") + "/" + masterName
	if own := s.Sentinels[0].access; own.Password != "" {
		address += "?" + url.Values{"sentinel_username": {own.User}, "sentinel_password": {own.Password}}.Encode()
	}
	return address
}

// Client implements Store.
func (s *Sentinel) Client() redis.UniversalClient {
	access, own := s.Group[0].access, s.Sentinels[0].access
	return redis.NewFailoverClient(&redis.FailoverOptions{
		MasterName: masterName, Username: access.User, Password: access.Password, TLSConfig: access.tlsConfig(),
		SentinelAddrs: s.Sentinels.addrs(), SentinelUsername: own.User, SentinelPassword: own.Password,
	})
}

// Close implements Store.
func (s *Sentinel) Close() {
	s.Sentinels.Close()
	s.Group.Close()
}
