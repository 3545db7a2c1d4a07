package apicheck

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// An exchange is a request, and what a pretended server answers.
type exchange struct {
	route, body string
	status      int
	answer      string
	contentType string
	anonymous   bool
}

func (e exchange) RoundTrip(*http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", cmp.Or(e.contentType, "application/json"))
	w.WriteHeader(e.status)
	w.Body.WriteString(e.answer)
	return w.Result(), nil
}

func (e exchange) run(t *testing.T) error {
	method, path, _ := strings.Cut(e.route, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, "http://127.0.0.1"+path, strings.NewReader(e.body))
	if err != nil {
		t.Fatal(err)
	}
	if !e.anonymous {
		request.Header.Set("Authorization", "Bearer key")
	}
	response, err := Transport{Next: e}.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) != e.answer {
		t.Errorf("%s: the caller reads %q", e.route, body)
	}
	return nil
}

const (
	send     = "POST /v1/notifications"
	batch    = "POST /v1/notifications/batch"
	valid    = `{"user":"42","title":"a"}`
	accepted = `{"id":"1"}`
	invalid  = `{"error":{"code":"invalid_field","message":"no"}}`
)

func TestWhatTheDocumentDescribesPasses(t *testing.T) {
	for _, e := range []exchange{
		{route: send, body: valid, status: 202, answer: accepted},
		{route: send, body: "\ufeff" + `{"user":42,"topic":null,"data":0,"priority":"HIGH"}`, status: 202, answer: accepted},
		{route: send, body: `{"nonsense`, status: 400, answer: invalid},
		{route: batch, body: `{"notifications":[{},` + valid + `]}`, status: 202, answer: `{"results":[` + invalid + `,` + accepted + `]}`},
		{route: "GET /v1/users/a%2Fb/trace?limit=100", status: 200, answer: `{"notifications":[]}`},
		{route: "GET /v1/nothing", status: 404, answer: invalid},
	} {
		if err := e.run(t); err != nil {
			t.Errorf("%s %s: %v", e.route, e.body, err)
		}
	}
}

func TestEachKindOfMismatchIsCaught(t *testing.T) {
	for want, e := range map[string]exchange{
		"lacks this route":       {route: "GET /v1/nothing", status: 200, answer: `{}`},
		"the document lacks":     {route: "PATCH /v1/queues/mail", status: 200, answer: `{}`},
		"lacks this status":      {route: send, body: valid, status: 200, answer: accepted},
		"text/html":              {route: send, body: valid, status: 202, answer: accepted, contentType: "text/html"},
		"missing property 'id'":  {route: send, body: valid, status: 202, answer: `{}`},
		"want string":            {route: send, body: valid, status: 202, answer: `{"id":1}`},
		"'surprise' not allowed": {route: send, body: valid, status: 202, answer: `{"id":"1","surprise":1}`},
		"date-time":              {route: send, body: valid, status: 202, answer: `{"id":"1","schedule":"s","at":"noonZ"}`},
		"/error/code":            {route: send, body: valid, status: 413, answer: invalid},
		"Retry-After":            {route: send, body: valid, status: 503, answer: `{"error":{"code":"unavailable","message":"no"}}`},
		"'titel' not allowed":    {route: send, body: `{"user":"42","titel":"a"}`, status: 202, answer: accepted},
		"body is required":       {route: send, status: 202, answer: accepted},
		"credential is required": {route: send, body: valid, status: 202, answer: accepted, anonymous: true},
		"/notifications/0":       {route: batch, body: `{"notifications":[{}]}`, status: 202, answer: `{"results":[` + accepted + `]}`},
		"limit:":                 {route: "GET /v1/queues?limit=101", status: 200, answer: `{"queues":[]}`},
		"no such parameter":      {route: "GET /v1/queues?sort=name", status: 200, answer: `{"queues":[]}`},
		"prefix: is required":    {route: "DELETE /v1/schedules", status: 200, answer: `{"cancelled":0}`},
		"topic:":                 {route: "GET /v1/topics/a%20b", status: 200, answer: `{"listeners":0,"followers":0}`},
	} {
		if err := e.run(t); !errors.Is(err, ErrMismatch) || !strings.Contains(err.Error(), want) {
			t.Errorf("want a mismatch with %q, got: %v", want, err)
		}
	}
}

func TestWebhookCallsAreChecked(t *testing.T) {
	const job = `{"id":"1","priority":"low","sent_at":"2027-03-14T08:00:00Z","attempt":1`
	header := http.Header{"Content-Type": {"application/json"}, "Webhook-Id": {"1"}, "Webhook-Timestamp": {"1805011200"}}
	unsigned := CheckWebhook(header, []byte(job+`}`))
	header.Set("Webhook-Signature", "v1,AAAA")
	signed, withReceipt := CheckWebhook(header, []byte(job+`}`)), CheckWebhook(header, []byte(job+`,"receipt":"r"}`))
	if unsigned == nil || signed != nil || withReceipt == nil {
		t.Errorf("unsigned: %v; signed: %v; with a receipt: %v", unsigned, signed, withReceipt)
	}
}
