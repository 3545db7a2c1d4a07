package client

import (
	"context"
	"iter"
	"strconv"
	"time"
)

// An InboxItem is a notification in a user's inbox.
type InboxItem struct {
	Received
	Read bool `json:"read"`
}

// An InboxQuery asks for one page. The zero value asks for the newest 20.
type InboxQuery struct {
	Unread bool   // only what is unread
	Limit  int    // at most 100
	Page   string // the Next of the page before
}

// An InboxFilter narrows a list of an inbox. The zero value lists all.
type InboxFilter struct {
	Unread bool // only what is unread
}

// An InboxPage is part of an inbox, newest first.
type InboxPage struct {
	Notifications []InboxItem `json:"notifications"`
	Unread        int         `json:"unread"` // in the whole inbox
	Cursor        string      `json:"cursor"` // for a Selection, or to listen from
	Next          string      `json:"next,omitempty"`
}

// A Selection is either IDs or All. With a Cursor, All stops there, and so
// spares what has arrived since the user looked.
type Selection struct {
	IDs    []string `json:"ids,omitzero"`
	All    bool     `json:"all,omitempty"`
	Cursor string   `json:"cursor,omitempty"`
}

// Inbox returns one page of a user's inbox.
func (c *Client) Inbox(ctx context.Context, user string, q InboxQuery) (InboxPage, error) {
	r := to("GET /v1/users/{user}/inbox", user).where("unread", strconv.FormatBool(q.Unread)).where("page", q.Page)
	if q.Limit != 0 {
		r = r.where("limit", strconv.Itoa(q.Limit))
	}
	return call[InboxPage](ctx, c, r)
}

// InboxItems lists a user's whole inbox, newest first.
func (c *Client) InboxItems(ctx context.Context, user string, filter InboxFilter) iter.Seq2[InboxItem, error] {
	return list[InboxItem](ctx, c, to("GET /v1/users/{user}/inbox", user).where("unread", strconv.FormatBool(filter.Unread)), "notifications")
}

// MarkRead marks notifications as read, and returns how many are still unread.
func (c *Client) MarkRead(ctx context.Context, user string, which Selection) (unread int, err error) {
	return c.change(ctx, "read", user, which)
}

// MarkUnread undoes [Client.MarkRead].
func (c *Client) MarkUnread(ctx context.Context, user string, which Selection) (unread int, err error) {
	return c.change(ctx, "unread", user, which)
}

// Remove deletes notifications from an inbox.
func (c *Client) Remove(ctx context.Context, user string, which Selection) (unread int, err error) {
	return c.change(ctx, "remove", user, which)
}

// Snooze hides notifications until a time, when they are delivered anew.
func (c *Client) Snooze(ctx context.Context, user string, until time.Time, ids ...string) (unread int, err error) {
	return c.change(ctx, "snooze", user, object{"ids": ids, "at": until.UTC()})
}

func (c *Client) change(ctx context.Context, verb, user string, body any) (int, error) {
	answer, err := call[struct{ Unread int }](ctx, c, to("POST /v1/users/{user}/inbox/"+verb, user).with(body))
	return answer.Unread, err
}

// Follow makes a copy of each of a topic's notifications go to a user's inbox.
func (c *Client) Follow(ctx context.Context, user, topic string) error {
	return c.do(ctx, to("PUT /v1/users/{user}/inbox/follows/{topic}", user, topic))
}

// Unfollow undoes [Client.Follow].
func (c *Client) Unfollow(ctx context.Context, user, topic string) error {
	return c.do(ctx, to("DELETE /v1/users/{user}/inbox/follows/{topic}", user, topic))
}

// Follows returns the topics that a user follows.
func (c *Client) Follows(ctx context.Context, user string) ([]string, error) {
	answer, err := call[struct{ Follows []string }](ctx, c, to("GET /v1/users/{user}/inbox/follows", user))
	return answer.Follows, err
}
