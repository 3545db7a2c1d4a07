package main

import (
	"cmp"
	"errors"
	"net"
	"os"
	"strings"

	"github.com/belfry-hub/belfry/client"
)

// target is the node that a command talks to. It is not --url, which is a notification's link.
type target struct {
	Server string `env:"BELFRY_URL" group:"connection" placeholder:"URL" help:"The node's URL. Default: that of belfry dev, or else http://127.0.0.1:8080."`
	Dir    string `default:"${dev_dir}" group:"connection" type:"path" help:"The folder of belfry dev."`
}

// locate fills in Server. If that is a running belfry dev it returns its
// details, which are so never sent elsewhere. credential is the one that the
// user gave, if any; one that is not dev's means that they have another node in mind.
func (t *target) locate(credential string) (dev devNode) {
	dev = readDevNode(t.Dir)
	t.Server, credential = strings.TrimSpace(t.Server), strings.TrimSpace(credential)
	if t.Server == "" && (credential == "" || credential == dev.APIKey || credential == dev.JWTSecret) {
		t.Server = dev.URL
	}
	if t.Server == "" {
		t.Server = localURL(cmp.Or(os.Getenv("BELFRY_ADDR"), ":8080"))
	}
	if strings.Replace(strings.TrimRight(t.Server, "/"), "//localhost:", "//127.0.0.1:", 1) != dev.URL {
		return devNode{}
	}
	return dev
}

// localURL returns how this machine reaches a node that listens on addr.
func localURL(addr string) string {
	host, port, _ := net.SplitHostPort(addr)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

func (t *target) client(apiKey string, options ...client.Option) (*client.Client, error) {
	c, err := client.New(t.Server, apiKey, options...)
	if bad, ok := errors.AsType[*client.Error](err); ok {
		setting := map[string]string{"url": "BELFRY_URL (--server)", "API key": "BELFRY_API_KEY (--api-key)"}[bad.Field]
		return nil, usageError("%s%s", setting, strings.TrimPrefix(bad.Message, bad.Field+":"))
	}
	return c, err
}

// connection is how a command reaches a node as a backend.
type connection struct {
	APIKey string `env:"BELFRY_API_KEY" group:"connection" placeholder:"KEY" help:"The API key; prefer the variable, which other users can't see. Default: that of belfry dev."`
	target
}

func (c *connection) connect() (*client.Client, error) {
	named := given(c.Server) != nil
	dev := c.locate(c.APIKey)
	key := cmp.Or(strings.TrimSpace(c.APIKey), dev.APIKey)
	belfry, err := c.client(key)
	switch {
	case err != nil, key != "":
		return belfry, err
	case named:
		return nil, usageError("no API key for %s: set BELFRY_API_KEY (--api-key), or correct BELFRY_URL (--server)", belfry.URL())
	}
	return nil, usageError("no API key: set BELFRY_URL and BELFRY_API_KEY, or start belfry dev")
}
