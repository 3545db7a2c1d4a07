package testbed

import (
	"cmp"
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/redis/go-redis/v9"
)

// Store is a running Redis of any shape: a *Redis, a *Cluster or a *Sentinel.
type Store interface {
	// URL is the value for BELFRY_REDIS_URL.
	URL() string
	// Client returns a new client, which the caller closes.
	Client() redis.UniversalClient
	// Servers returns the servers that hold data, masters and replicas.
	Servers() Group
	// Close kills the servers and deletes their files.
	Close()
}

// RedisOptions configure a server. The zero value keeps nothing on disk.
type RedisOptions struct {
	// AOF writes every command to disk before it is answered.
	AOF bool
	// Access is what the server demands of clients.
	Access Access
	// Args are further arguments for redis-server.
	Args []string
	// Env are further environment variables, as NAME=value.
	Env []string
}

func (o RedisOptions) with(args ...string) RedisOptions {
	o.Args = slices.Concat(args, o.Args)
	return o
}

// Redis is one server: the program that $BELFRY_TEST_REDIS_SERVER names, or redis-server.
type Redis struct {
	*Process
	// Addr is its host and port.
	Addr string

	access Access
	port   string
	dir    string
	args   []string
	env    []string
}

// StartRedis starts a server on a free port and returns once it answers.
func StartRedis(options RedisOptions) (*Redis, error) {
	args := []string{"--save", "", "--repl-diskless-sync-delay", "0"}
	if options.AOF {
		args = append(args, "--appendonly", "yes", "--appendfsync", "always")
	}
	return startServer("", options.with(args...))
}

// startServer gives the server a configuration file, which a sentinel must have.
func startServer(config string, options RedisOptions) (*Redis, error) {
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "belfry-redis-")
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, "redis.conf")
	r := &Redis{
		Addr: net.JoinHostPort(loopback, port), port: port, dir: dir, env: options.Env, access: options.Access,
		args: slices.Concat([]string{file, "--bind", loopback, "--dir", dir}, options.Access.args(port), options.Args),
	}
	if err = os.WriteFile(file, []byte(config), 0o600); err == nil {
		err = r.Restart()
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Restart kills the server if it runs, and starts it on the same port and files.
// It replaces r.Process, so nothing else may use r meanwhile.
func (r *Redis) Restart() error {
	if r.Process != nil {
		r.Kill()
	}
	program := cmp.Or(os.Getenv("BELFRY_TEST_REDIS_SERVER"), "redis-server")
	cmd := exec.Command(program, r.args...)
	cmd.Env = append(os.Environ(), r.env...)
	process, err := Start(cmd)
	if err != nil {
		return err
	}
	r.Process = process
	_, err = r.Await(`Ready to accept connections|\+monitor master`)
	return err
}

// URL implements Store.
func (r *Redis) URL() string { return r.access.url("") + r.Addr }

// Client implements Store.
func (r *Redis) Client() redis.UniversalClient {
	return redis.NewClient(&redis.Options{Addr: r.Addr, Username: r.access.User, Password: r.access.Password, TLSConfig: r.access.tlsConfig()})
}

// Servers implements Store.
func (r *Redis) Servers() Group { return Group{r} }

// Do runs one command on this very server.
func (r *Redis) Do(args ...any) *redis.Cmd {
	client := r.Client()
	defer client.Close()
	return client.Do(context.Background(), args...)
}

// Close implements Store.
func (r *Redis) Close() {
	if r.Process != nil {
		r.Kill()
	}
	_ = os.RemoveAll(r.dir) // a leftover temporary directory harms nothing
}
