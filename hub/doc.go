// Package hub is one node of Belfry: its connections, their subscriptions and
// replays, and the background loops. It knows nothing of HTTP or WebSocket
// framing, and reaches Redis only through package queue.
//
// Lock order: Hub.mu or subscriptions.mu (never both), then Conn.mu, then
// writers.mu. Nothing waits for the network while it holds one of them.
//
// It is one of the server's own packages, not an offered API. Programs use
// package client.
package hub
