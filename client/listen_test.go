package client_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belfry-hub/belfry/client"
	"github.com/belfry-hub/belfry/internal/testbed"
)

// listen returns a function that checks the next events, each given as its type and its title, reason or pattern.
func listen(ctx context.Context, t *testing.T, c *client.Client, opts client.ListenOptions) (expect func(...string) client.Event, stop func() error) {
	events := make(chan client.Event, 100)
	opts.OnError = ignore
	stop = background(ctx, t, func(ctx context.Context) error {
		defer close(events)
		return c.Listen(ctx, opts, func(e client.Event) error {
			events <- e
			return nil
		})
	})
	return func(wants ...string) (e client.Event) {
		t.Helper()
		for _, want := range wants {
			// A node that has just started may raise a false alarm.
			for e = next(ctx, t, events); e.Reason == "topics" && want != "gap topics"; {
				e = next(ctx, t, events)
			}
			equal(t, strings.TrimSpace(string(e.Type)+" "+e.Title+e.Reason+e.Pattern), want)
		}
		return e
	}, stop
}

func send(ctx context.Context, user string, titles ...string) {
	for _, title := range titles {
		must(hub.Send(ctx, client.Notification{User: user, Title: title}))
	}
}

func TestListenResumesAfterItsNodeDies(t *testing.T) {
	ctx, user := begin(t)
	addr := testbed.Settings{"BELFRY_ADDR": "127.0.0.1:" + must(testbed.FreePort())}
	first := startNode(t, addr)
	send(ctx, user, "a")
	// Without acknowledgements, only its own cursor keeps "a" from coming again.
	expect, _ := listen(ctx, t, must(client.New(first.URL, "")), client.ListenOptions{Token: signer.Source(user), NoAck: true})
	expect("connected", "notification a", "synced")
	first.Kill()
	send(ctx, user, "b")
	startNode(t, addr)
	equal(t, expect("connected", "notification b").Replayed, true)
}

func TestOnlyWhatWasHandledIsAcknowledged(t *testing.T) {
	ctx, user := begin(t)
	send(ctx, user, "a", "b", "c")
	full := errors.New("the disk is full")
	opts := client.ListenOptions{Token: signer.Source(user)}
	is(t, hub.Listen(ctx, opts, func(e client.Event) error { return map[string]error{"b": full}[e.Title] }), full)

	opts.NoAck = true
	expect, stop := listen(ctx, t, hub, opts)
	cursor := expect("connected", "notification b").Cursor
	expect("notification c", "synced")
	is(t, stop(), nil)
	equal(t, all(hub.Trace(ctx, user))[0].State, "waiting")

	expect, _ = listen(ctx, t, hub, client.ListenOptions{Token: opts.Token, Cursor: cursor})
	expect("connected", "notification c", "synced")
	is(t, testbed.Poll(func() error {
		return map[string]error{"waiting": errors.New("not acknowledged")}[all(hub.Trace(ctx, user))[0].State]
	}), nil)
}

func TestAGuestSubscribesAgainAndIsToldOfTheGap(t *testing.T) {
	ctx, name := begin(t)
	settings := testbed.Settings{"BELFRY_ADDR": "127.0.0.1:" + must(testbed.FreePort()), "BELFRY_PUBLIC_TOPICS": "*"}
	first := startNode(t, settings)
	expect, _ := listen(ctx, t, must(client.New(first.URL, "")), client.ListenOptions{Patterns: []string{name + ".*"}})
	expect("connected", "subscribed "+name+".*")
	is(t, first.Stop(), nil)
	startNode(t, settings)
	expect("connected", "subscribed "+name+".*", "gap topics")
	must(hub.Send(ctx, client.Notification{Topic: name + ".x", Title: "a", Body: strings.Repeat("x", 60_000)}))
	equal(t, expect("message a").Topic, name+".x")
}

func TestATokenIsRenewedOnTheOpenConnection(t *testing.T) {
	ctx, user := begin(t)
	ttl, expired := 4*time.Second, time.After(5200*time.Millisecond)
	expect, _ := listen(ctx, t, hub, client.ListenOptions{Token: func(context.Context) (string, error) {
		defer func() { ttl = time.Hour }()
		return signer.Sign(user, ttl)
	}})
	expect("connected", "synced")
	next(ctx, t, expired)
	send(ctx, user, "a")
	expect("notification a")
}

func TestARevokeEndsAnOldTokenAndNotASource(t *testing.T) {
	ctx, user := begin(t)
	old, stop := listen(ctx, t, hub, client.ListenOptions{Token: client.StaticToken(must(signer.Sign(user, time.Hour)))})
	renewed, _ := listen(ctx, t, hub, client.ListenOptions{Token: signer.Source(user)})
	old("connected", "synced")
	renewed("connected", "synced")
	is(t, hub.Revoke(ctx, user), nil)
	renewed("connected", "synced")
	old("")
	is(t, stop(), client.ErrUnauthorized)
}

func TestListenReturnsWhatWaitingCannotMend(t *testing.T) {
	ctx, user := begin(t)
	try := func(c *client.Client, token client.TokenSource, patterns ...string) error {
		return c.Listen(ctx, client.ListenOptions{Token: token, Patterns: patterns}, func(client.Event) error { return nil })
	}
	is(t, try(hub, signer.Source(user, "a.*"), "b.*"), client.ErrForbidden)
	is(t, try(hub, signer.Source(user, "*"), "a b"), client.ErrInvalid)
	is(t, try(hub, signer.Source(user, "*"), ""), client.ErrInvalid)
	is(t, try(hub, client.StaticToken("")), client.ErrInvalid)
	says(t, try(hub, client.Signer{Secret: strings.Repeat("x", 32)}.Source(user)), "signature is wrong")
	says(t, try(hub, client.Signer{}.Source(user)), "BELFRY_JWT_SECRET")
	says(t, try(must(client.New(node.URL+"/x", "")), nil), "path may be wrong")
}

func TestEachKindOfKeySignsATokenThatANodeAccepts(t *testing.T) {
	ctx, user := begin(t)
	rsaKey, ecKey := must(rsa.GenerateKey(rand.Reader, 2048)), must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader))
	edKey := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	for _, pair := range [][2]any{{rsaKey, rsaKey.Public()}, {ecKey, ecKey.Public()}, {edKey, edKey.Public()}} {
		file := filepath.Join(t.TempDir(), "key.pem")
		is(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(pair[1]))}), 0o600), nil)
		own := startNode(t, testbed.Settings{"BELFRY_JWT_SECRET": "", "BELFRY_JWT_PUBLIC_KEY_FILE": file, "BELFRY_JWT_ISSUER": "i", "BELFRY_JWT_AUDIENCE": "a"})
		signer := client.Signer{Key: pair[0], Issuer: "i", Audience: "a"}
		expect, _ := listen(ctx, t, must(client.New(own.URL, "")), client.ListenOptions{Token: signer.Source(user)})
		equal(t, expect("connected").User, user)
	}
}
