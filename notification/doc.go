// Package notification defines what a backend sends: the notification, the
// spellings that Belfry accepts for it, and its limits. It does no I/O.
//
// It is one of the server's own packages, not an offered API. Programs use
// package client.
package notification
