package main

import "github.com/belfry-hub/belfry/internal/testbed"

// A product is a server under load, and how to speak to it. Its methods run on
// the cores that the server needs, so they search frames and never decode them.
type product interface {
	// start returns a node that is ready for requests.
	start(redis *testbed.Redis, profiled bool) (*node, error)
	// credential is the header line that authorises a backend.
	credential() string

	// toUser and toTopic make one item for post. The id is optional.
	toUser(user, id, data string) string
	toTopic(topic, data string) string
	// post makes a single send of one item, and a batch of more.
	post(items []string) (path, body string)

	socketPath() string
	// connect makes a client's first frame. Its cursor is empty, or came from synced.
	connect(c *client) string
	// synced gives a cursor if the frame ends the handshake and the replay.
	synced(frame []byte) (cursor string)
	subscribe(pattern string) string
	subscribed(frame []byte) bool
	// reply is what a client answers to the frame, if anything.
	reply(c *client, frame []byte) string
}
