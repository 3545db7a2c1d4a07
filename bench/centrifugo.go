package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/belfry-hub/belfry/internal/testbed"
)

const centrifugoName = "Centrifugo"

// The personal channel's history stands for an inbox. The buffer settings save memory.
const centrifugoConfig = `{
  "http_server": {"address": "127.0.0.1", "port": %s},
  "engine": {"type": "redis", "redis": {"address": [%q]}},
  "http_api": {"key": %q},
  "client": {
    "token": {"hmac_secret_key": %q},
    "subscribe_to_user_personal_channel": {"enabled": true, "personal_channel_namespace": "personal"}
  },
  "channel": {"namespaces": [
    {"name": "personal", "history_size": 1000, "history_ttl": "24h", "force_recovery": true},
    {"name": "news", "allow_subscribe_for_client": true}
  ]},
  "websocket": {"use_write_buffer_pool": true, "read_buffer_size": 512, "write_buffer_size": 4096},
  "usage_stats": {"disabled": true},
  "log": {"level": "warn"}
}`

// centrifugo is Centrifugo 6 with its Redis engine and its JSON protocol.
type centrifugo struct{ program string }

func (c centrifugo) start(redis *testbed.Redis, _ bool) (*node, error) {
	port, err := testbed.FreePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "belfry-peer-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "config.json")
	if err := os.WriteFile(file, fmt.Appendf(nil, centrifugoConfig, port, redis.URL(), testbed.APIKey, testbed.Secret), 0o600); err != nil {
		return nil, err
	}
	command := exec.Command(c.program, "--config", file, "--health.enabled")
	command.Dir = dir // it would read a .env
	process, err := testbed.Start(command)
	if err != nil {
		return nil, err
	}
	n := newNode(process, "127.0.0.1:"+port)
	return n, n.ready("/health")
}

func (centrifugo) credential() string { return "X-API-Key: " + testbed.APIKey }

func (centrifugo) toUser(user, id, data string) string {
	if id != "" {
		return `{"channel":"personal:#` + user + `","idempotency_key":"` + id + `","data":` + data + `}`
	}
	return `{"channel":"personal:#` + user + `","data":` + data + `}`
}

func (centrifugo) toTopic(topic, data string) string {
	return `{"channel":"news:` + topic + `","data":` + data + `}`
}

func (centrifugo) post(items []string) (path, body string) {
	if len(items) == 1 {
		return "/api/publish", items[0]
	}
	return "/api/batch", `{"parallel":true,"commands":[{"publish":` + strings.Join(items, `},{"publish":`) + `}]}`
}

func (centrifugo) socketPath() string { return "/connection/websocket" }

func (centrifugo) connect(c *client) string {
	token := testbed.Token(c.user)
	if c.cursor == "" {
		return fmt.Sprintf(`{"id":1,"connect":{"token":%q}}`, token)
	}
	return fmt.Sprintf(`{"id":1,"connect":{"token":%q,"subs":{"personal:#%s":%s}}}`, token, c.user, c.cursor)
}

func (centrifugo) synced(frame []byte) string {
	if !bytes.HasPrefix(frame, []byte(`{"id":1,"connect":`)) {
		return ""
	}
	return fmt.Sprintf(`{"recover":true,"epoch":%q,"offset":%s}`, lastValue(frame, "epoch"), cmp.Or(lastValue(frame, "offset"), "0"))
}

func (centrifugo) subscribe(topic string) string {
	return fmt.Sprintf(`{"id":2,"subscribe":{"channel":"news:%s"}}`, topic)
}

func (centrifugo) subscribed(frame []byte) bool {
	return bytes.Contains(frame, []byte(`{"id":2,"subscribe":`))
}

// reply answers a ping, which is an empty object on a line of its own.
func (centrifugo) reply(_ *client, frame []byte) string {
	for line := range bytes.SplitSeq(frame, []byte("\n")) {
		if string(line) == "{}" {
			return "{}"
		}
	}
	return ""
}
