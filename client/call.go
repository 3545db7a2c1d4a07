package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	attemptTimeout = 20 * time.Second // a node answers within 5 s, also without Redis
	idleTimeout    = 50 * time.Second // under the 60 s that is usual in proxies
)

type object = map[string]any

// A request is one call of a route.
type request struct {
	route          string   // as in "GET /v1/users/{user}"
	names          []string // for the route's braces, in order
	query          url.Values
	body           any
	idempotencyKey string
	blocks         time.Duration // how long the node may hold it
}

func to(route string, names ...string) request { return request{route: route, names: names} }

func (r request) with(body any) request {
	r.body = body
	return r
}

// where adds a parameter to the query, unless its value is empty.
func (r request) where(name, value string) request {
	query := url.Values{}
	maps.Copy(query, r.query)
	if value != "" {
		query.Set(name, value)
	}
	r.query = query
	return r
}

// target returns the method, and the path with its query.
func (r request) target() (method, path string, err error) {
	method, path, _ = strings.Cut(r.route, " ")
	for _, name := range r.names {
		before, rest, _ := strings.Cut(path, "{")
		field, after, _ := strings.Cut(rest, "}")
		if name == "" || name == "." || name == ".." { // these would name another route
			return "", "", invalid(field, "may not be %q", name)
		}
		path = before + url.PathEscape(name) + after
	}
	if len(r.query) > 0 {
		path += "?" + r.query.Encode()
	}
	return method, path, nil
}

// call makes a request, as often as it takes and the client allows, and decodes the answer.
func call[T any](ctx context.Context, c *Client, r request) (answer T, err error) {
	method, path, err := r.target()
	if err != nil {
		return answer, err
	}
	var body []byte
	if r.body != nil {
		if body, err = encode(r.body); err != nil {
			return answer, err
		}
	}
	for attempt := 1; ; attempt++ {
		var fresh T
		least, err := c.attempt(ctx, r, method, path, body, &fresh)
		if err == nil {
			return fresh, nil
		}
		if attempt == c.attempts || !errors.Is(err, ErrUnavailable) {
			return answer, err
		}
		if !sleep(ctx, least+backoff(attempt)) {
			return answer, endedBy(ctx, err)
		}
	}
}

// do is call for an answer that says nothing more than that it worked.
func (c *Client) do(ctx context.Context, r request) error {
	_, err := call[struct{}](ctx, c, r)
	return err
}

// attempt returns, with an error, the least time to wait before the next.
func (c *Client) attempt(ctx context.Context, r request, method, path string, body []byte, answer any) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout+r.blocks)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	req.Header.Set("Authorization", "Bearer "+c.key)
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if r.idempotencyKey != "" {
		req.Header.Set("Idempotency-Key", r.idempotencyKey)
	}
	response, err := c.http.Do(req)
	if err != nil {
		return 0, c.unreachable(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		wait, _ := time.ParseDuration(response.Header.Get("Retry-After") + "s")
		return min(wait, longestBackoff), c.refusal(response)
	}
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, c.unreachable(err)
	}
	if json.Unmarshal(text, answer) != nil {
		return 0, c.unexpected(response.StatusCode, "answered with something other than Belfry's JSON")
	}
	return 0, nil
}

// list follows a route's pages. Its items are under the given name.
func list[T any](ctx context.Context, c *Client, r request, name string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for next, more := "", true; more; more = next != "" {
			page, err := call[map[string]json.RawMessage](ctx, c, r.where("limit", "100").where("page", next))
			var items []T
			if err == nil && json.Unmarshal(page[name], &items) != nil {
				err = c.unexpected(http.StatusOK, "answered without a list of "+name)
			}
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			next = ""
			_ = json.Unmarshal(page["next"], &next) // absent on the last page
		}
	}
}

// encode leaves < > and & alone, which would otherwise count six bytes each against the limit.
func encode(v any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		if refused, ok := errors.AsType[*Error](err); ok {
			return nil, refused
		}
		return nil, &Error{Code: "invalid_field", Field: "data", Message: fmt.Sprintf("data: %v", err), cause: err}
	}
	return bytes.TrimSpace(text.Bytes()), nil
}

const longestBackoff = 10 * time.Second

// backoff is the jittered wait after a number of failures in a row.
func backoff(failures int) time.Duration {
	most := min(100*time.Millisecond<<min(failures, 10), longestBackoff)
	return most/2 + rand.N(most/2)
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
