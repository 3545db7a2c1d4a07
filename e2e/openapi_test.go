package e2e

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/belfry-hub/belfry/internal/apicheck"
)

// An operation is one of the served document's, with the requests that its examples make.
type operation struct {
	doc
	method, path string
	bodies       []any
}

func operations(c caller) (all []operation) {
	document := c.bearing("").get("/openapi.json").ok(doc{"openapi": "3.1.0"})
	resolve := func(part doc) doc {
		if names := strings.Split(part.text("$ref"), "/"); len(names) > 1 {
			return document.doc(names[1]).doc(names[2]).doc(names[3])
		}
		return part
	}
	for _, path := range sorted(slices.Collect(maps.Keys(document.doc("paths")))) {
		item := document.doc("paths").doc(path)
		for _, method := range []string{http.MethodPut, http.MethodPost, http.MethodGet, http.MethodDelete} {
			op := operation{doc: item.doc(strings.ToLower(method)), method: method, path: path}
			if op.doc == nil {
				continue
			}
			query := url.Values{}
			for _, parameter := range append(item.docs("parameters"), op.docs("parameters")...) {
				parameter = resolve(parameter)
				name, example := parameter.text("name"), parameter.text("example")
				if op.path = strings.ReplaceAll(op.path, "{"+name+"}", example); parameter["in"] == "query" && example != "" {
					query.Set(name, example)
				}
			}
			op.path += "?" + query.Encode()
			content := resolve(op.doc.doc("requestBody")).doc("content").doc("application/json")
			for name := range content.doc("examples") {
				op.bodies = append(op.bodies, content.doc("examples").doc(name)["value"])
			}
			if op.bodies == nil {
				op.bodies = []any{content["example"]}
			}
			all = append(all, op)
		}
	}
	return all
}

func TestEveryOperationWorksAsItsExamplesShowAndTakesOnlyItsCredential(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	callers := map[string]caller{"<nil>": site.caller, "[map[token:[]]]": site.as("ann", "*"), "[]": site.bearing("")}
	all := operations(site.caller)
	equal(t, len(all) > 40, true)
	for _, op := range all {
		if op.text("operationId") == "connect" {
			site.dial()
			continue
		}
		security := fmt.Sprint(op.doc["security"])
		for _, body := range op.bodies {
			if answer := callers[security].call(op.method, op.path, body); answer.status/100 != 2 {
				t.Errorf("%s %s: got %d %s", answer.to, encode(body), answer.status, answer.raw)
			}
		}
		for other, c := range callers {
			if security != "[]" && other != security {
				c.call(op.method, op.path, op.bodies[0]).refused(http.StatusUnauthorized)
			}
		}
	}
}

// The rest of the suite shows that the document allows what the server accepts. This shows that it is not much looser.
func TestOpenAPIRefusesWhatTheServerRefuses(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	for route, bodies := range map[string][]string{
		"POST " + sendPath: {
			``, `[]`, `{"title":"a"}`, `{"user":"ann"}`, `{"user":"ann","data":null}`,
			`{"user":"ann","topic":"t","title":"a"}`, `{"users":[],"title":"a"}`, `{"user":"..","title":"a"}`,
			`{"user":"a\n","title":"a"}`, `{"user":1.5,"title":"a"}`, `{"topic":"a b","title":"a"}`, `{"queue":"a*","title":"a"}`,
			`{"user":"ann","title":1}`, `{"user":"ann","title":"a","titel":"a"}`, `{"user":"ann","title":"a","priority":"urgent"}`,
			`{"user":"ann","title":"a","url":"//example.com"}`, `{"user":"ann","title":"a","url":"javascript:1"}`,
			`{"user":"ann","title":"a","delay":"soon"}`, `{"user":"ann","title":"a","delay":-1}`,
			`{"user":"ann","title":"a","at":1805011200000}`, `{"user":"ann","title":"a","delay":1,"at":1}`,
			`{"user":"ann","title":"a","ttl":1,"expires_at":1}`, `{"user":"ann","title":"a","cron":"@daily"}`,
			`{"topic":"t","title":"a","transient":true}`, `{"queue":"q","title":"a","key":"k"}`,
			`{"user":"ann","title":"a","key":"k","transient":true}`, `{"user":"ann","title":"a","fallback":{"after":1}}`,
			`{"topic":"t","title":"a","fallback":{"after":1,"queue":"q"}}`,
		},
		"POST " + batchPath:    {`{}`, `{"notifications":{}}`},
		"POST /v1/retractions": {`{"user":"ann"}`, `{"key":"k"}`, `{"queue":"q","key":"k"}`},
		"PUT /v1/schedules/s": {
			`{"user":"ann","title":"a"}`, `{"user":"ann","title":"a","delay":1,"id":"1"}`,
			`{"user":"ann","title":"a","delay":1,"timezone":"UTC"}`, `{"user":"ann","title":"a","cron":"@daily","expires_at":1}`,
		},
		"POST /v1/users/ann/inbox/read":        {`{}`, `{"all":false}`, `{"all":true,"ids":["1"]}`},
		"POST /v1/users/ann/inbox/snooze":      {`{"ids":["1"]}`, `{"delay":1}`},
		"POST /v1/queues/q/claim":              {`{"max":0}`, `{"max":"1001"}`, `{"count":1}`},
		"POST /v1/queues/q/complete":           {`{}`, `{"receipts":[],"lease":1}`},
		"PUT /v1/queues/q":                     {`{"max_attempts":1001}`, `{"webhook":{}}`},
		"GET /v1/queues?limit=0":               {``},
		"GET /v1/users/ann/inbox?unread=maybe": {``},
		"GET /v1/schedules?name=s":             {``},
		"GET /v1/cron":                         {``},
		"DELETE /v1/schedules":                 {``},
	} {
		method, path, _ := strings.Cut(route, " ")
		for _, body := range bodies {
			site.call(method, path, body).refused(http.StatusBadRequest)
			if apicheck.CheckRequest(site.request(method, path, body)) == nil {
				t.Errorf("the document allows %s %s", route, body)
			}
		}
	}
	check(t, apicheck.CheckRequest(site.request(http.MethodPost, sendPath, doc{"user": "ann", "title": "a"})))
}

func TestOpenAPIDescribesWebhookCalls(t *testing.T) {
	t.Parallel()
	verdicts := make(chan error, 10)
	app := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a part of it is no JSON
		verdicts <- apicheck.CheckWebhook(r.Header, body)
	}))
	defer app.Close()
	site := newSite(t, settings{"BELFRY_WEBHOOK_HOSTS": app.Listener.Addr().String()})
	site.queue("mail").configure(doc{"webhook": doc{"url": app.URL, "secret": webhookSecret}})
	content := doc{"title": "a", "body": "b", "kind": "c", "url": "/d", "data": 0, "ttl": "1h", "delay": "1ms"}
	site.batch(content.with(doc{"queue": "mail"}), content.with(doc{"user": "ann", "key": "k", "fallback": doc{"after": "1ms", "queue": "mail"}}))
	check(t, receive(t, verdicts))
	check(t, receive(t, verdicts))
}
