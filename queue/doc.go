// Package queue holds everything that Belfry keeps in Redis: inboxes, topics,
// schedules, work queues, and the pub/sub link. docs/storage.md describes the
// keys.
//
// Each change is one Lua script on one hash slot. Work that crosses slots is
// done in steps that are safe to repeat. Nothing here repeats a command whose
// reply was lost: unless a method says otherwise, an error means that the
// outcome is unknown.
//
// It is one of the server's own packages, not an offered API. Programs use
// package client.
package queue
