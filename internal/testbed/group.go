package testbed

import (
	"fmt"
	"slices"
	"strings"
)

// Group is several Redis servers.
type Group []*Redis

func (g Group) addrs() []string {
	addrs := make([]string, len(g))
	for i, server := range g {
		addrs[i] = server.Addr
	}
	return addrs
}

// Servers returns g, and so implements Store for what embeds it.
func (g Group) Servers() Group { return g }

// Masters returns those that answer as masters now. It blocks on a frozen server.
func (g Group) Masters() Group {
	return slices.DeleteFunc(slices.Clone(g), func(server *Redis) bool {
		return server.says("role:master", "INFO", "replication") != nil
	})
}

// Close kills the servers and deletes their files.
func (g Group) Close() {
	for _, server := range g {
		server.Close()
	}
}

// await polls until every server's reply to the command contains want.
func (g Group) await(want string, command ...any) error {
	for _, server := range g {
		if err := Poll(func() error { return server.says(want, command...) }); err != nil {
			return fmt.Errorf("%w\n%.6000s", err, server.Log())
		}
	}
	return nil
}

func (r *Redis) says(want string, command ...any) error {
	reply, err := r.Do(command...).Result()
	if err == nil && !strings.Contains(fmt.Sprint(reply), want) {
		err = fmt.Errorf("%s answers %v without %q: %v", r.Addr, command, want, reply)
	}
	return err
}
