package queue

import (
	"context"
	"net/url"
	"strings"

	"github.com/redis/go-redis/v9"
)

const signalEcho = "echo"

// hearing is the set of topic subscriptions in force at this point of the
// connection's stream, by Redis's confirmations. A pattern can't be mistaken
// for a channel, since no topic holds a *.
type hearing map[string]bool

// read hands what arrives to the handlers until the connection fails.
func (c *linkConn) read(ctx context.Context) error {
	c.heard = hearing{}
	inboxes, topics := c.store.Prefix+":inbox:{", c.store.topicChannel("")
	for {
		received, err := c.pubsub.Receive(ctx)
		if err != nil {
			return err
		}
		switch m := received.(type) {
		case *redis.Pong:
			notify(c.pongs)
		case *redis.Subscription:
			if name, ok := strings.CutPrefix(m.Channel, topics); ok {
				c.heard.note(name, !strings.Contains(m.Kind, "unsubscribe"))
			}
		case *redis.Message:
			if escaped, ok := strings.CutPrefix(m.Channel, inboxes); ok {
				c.hearInbox(strings.TrimSuffix(escaped, "}"), m.Payload)
			} else if topic, ok := strings.CutPrefix(m.Channel, topics); !ok {
				c.hearSignal(m.Payload)
			} else if c.heard.counts(topic, strings.TrimPrefix(m.Pattern, topics)) {
				c.handlers.Topic(topic, m.Payload)
			}
		}
	}
}

func (c *linkConn) hearInbox(escaped, payload string) {
	user, err := url.QueryUnescape(escaped)
	if update, ok := parseUpdate(payload); ok && err == nil {
		c.handlers.Inbox(user, update)
	}
}

func (c *linkConn) hearSignal(payload string) {
	if kind, detail, _ := strings.Cut(payload, us); kind == signalEcho {
		notify(c.echoes)
	} else {
		c.handlers.Signal(kind, detail)
	}
}

func (h hearing) note(name string, subscribed bool) {
	if subscribed {
		h[name] = true
	} else {
		delete(h, name)
	}
}

// counts picks one of the copies that overlapping subscriptions deliver: that
// of the narrowest. pattern is empty for the copy of an exact subscription.
func (h hearing) counts(topic, pattern string) bool {
	segment := firstSegment(topic)
	return pattern == "" || !h[topic] && (pattern != "*" || segment == "" || !h[segment+"*"])
}

func notify(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
