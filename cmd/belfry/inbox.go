package main

import (
	"context"

	"github.com/alecthomas/kong"
	"github.com/belfry-hub/belfry/client"
)

type inboxCommand struct {
	List   inboxList   `cmd:"" default:"withargs" help:"List a user's notifications, newest first. The word list may be left out."`
	Trace  inboxTrace  `cmd:"" help:"Show what became of each: waiting, delivered, read, expired and so on."`
	Read   inboxChange `cmd:"" help:"Mark notifications as read."`
	Unread inboxChange `cmd:"" help:"Mark notifications as unread."`
	Remove inboxChange `cmd:"" help:"Remove notifications."`
}

type inboxList struct {
	User   string `arg:"" help:"The user's id."`
	Unread bool   `help:"Only what is unread."`
	listing
	connection
}

func (c *inboxList) Run(ctx context.Context) error {
	belfry, err := c.connect()
	if err != nil {
		return err
	}
	return table(c.listing, belfry.InboxItems(ctx, c.User, client.InboxFilter{Unread: c.Unread}), "ID,SENT,PRIORITY,STATE,CONTENT", func(n client.InboxItem) []any {
		return []any{n.ID, when(n.SentAt), n.Priority, map[bool]string{true: "read", false: "unread"}[n.Read], clip(content(n.Received))}
	})
}

type inboxTrace struct {
	User string `arg:"" help:"The user's id."`
	listing
	connection
}

func (c *inboxTrace) Run(ctx context.Context) error {
	belfry, err := c.connect()
	if err != nil {
		return err
	}
	return table(c.listing, belfry.Trace(ctx, c.User), "ID,SENT,STATE,CONTENT", func(n client.TraceItem) []any {
		return []any{n.ID, when(n.SentAt), n.State, clip(content(n.Received))}
	})
}

type inboxChange struct {
	User string   `arg:"" help:"The user's id."`
	IDs  []string `arg:"" name:"id" optional:"" sep:"none" help:"The notifications' ids."`
	All  bool     `help:"The whole inbox."`
	output
	connection
}

func (c *inboxChange) Run(ctx context.Context, command *kong.Context) error {
	if c.All == (len(c.IDs) > 0) {
		return usageError("give either ids or --all")
	}
	belfry, err := c.connect()
	if err != nil {
		return err
	}
	change := map[string]func(context.Context, string, client.Selection) (int, error){
		"read": belfry.MarkRead, "unread": belfry.MarkUnread, "remove": belfry.Remove,
	}[command.Selected().Name]
	which := client.Selection{All: true}
	if !c.All {
		which = client.Selection{IDs: c.IDs}
	}
	unread, err := change(ctx, c.User, which)
	if err != nil {
		return err
	}
	return c.print(object{"unread": unread}, "%d unread", unread)
}
