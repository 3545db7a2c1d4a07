package testbed

import (
	"strings"

	"github.com/redis/go-redis/v9"
)

const (
	clusterMasters = 3
	clusterSlots   = 16384
)

// Cluster is a Redis Cluster of three masters, each with one replica.
type Cluster struct {
	// Group lists the first masters, then their replicas in the same order.
	Group
}

// StartCluster returns once every slot is served and every replica is in sync.
// A master that is silent for 2 s is failed over.
func StartCluster(options RedisOptions) (*Cluster, error) {
	c := &Cluster{}
	if err := c.form(options); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) form(options RedisOptions) error {
	for i := range 2 * clusterMasters {
		if err := c.add(i, options); err != nil {
			return err
		}
	}
	if err := c.await("cluster_state:ok", "CLUSTER", "INFO"); err != nil {
		return err
	}
	for i, replica := range c.Group[clusterMasters:] {
		id, err := c.Group[i].Do("CLUSTER", "MYID").Text()
		if err != nil {
			return err
		}
		if err := Poll(func() error { return replica.Do("CLUSTER", "REPLICATE", id).Err() }); err != nil {
			return err
		}
		if err := c.await("slave "+id, "CLUSTER", "NODES"); err != nil {
			return err
		}
	}
	return c.Group[clusterMasters:].await("master_link_status:up", "INFO", "replication")
}

// add starts the i-th server, gives a master its slots, and introduces it to the others.
func (c *Cluster) add(i int, options RedisOptions) error {
	bus, err := FreePort()
	if err != nil {
		return err
	}
	// Without an announced address, Redis 7.0 crashes on a MEET whose sender has given up waiting.
	server, err := StartRedis(options.with("--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-announce-ip", loopback,
		"--cluster-node-timeout", "2000", "--cluster-replica-validity-factor", "0"))
	if err != nil {
		return err
	}
	c.Group = append(c.Group, server)
	commands := []*redis.Cmd{server.Do("CLUSTER", "SET-CONFIG-EPOCH", i+1)}
	if i < clusterMasters {
		first, last := i*clusterSlots/clusterMasters, (i+1)*clusterSlots/clusterMasters-1
		commands = append(commands, server.Do("CLUSTER", "ADDSLOTSRANGE", first, last))
	}
	for _, other := range c.Group[:i] {
		commands = append(commands, other.Do("CLUSTER", "MEET", loopback, server.port, bus))
	}
	for _, command := range commands {
		if err := command.Err(); err != nil {
			return err
		}
	}
	return nil
}

// Steady makes the Cluster wait a minute before it fails over, so that a busy machine causes no failover.
func (c *Cluster) Steady() error {
	return c.await("OK", "CONFIG", "SET", "cluster-node-timeout", 60_000)
}

// URL implements Store.
func (c *Cluster) URL() string {
	return c.Group[0].access.url("+cluster") + strings.Join(c.addrs(), ",")
}

// Client implements Store.
func (c *Cluster) Client() redis.UniversalClient {
	access := c.Group[0].access
	return redis.NewClusterClient(&redis.ClusterOptions{
		Addrs: c.addrs(), Username: access.User, Password: access.Password, TLSConfig: access.tlsConfig(),
	})
}
