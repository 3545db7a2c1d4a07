// Package apicheck holds real HTTP traffic to Belfry's OpenAPI document. It is
// for tests, and is not linked into the program.
package apicheck

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"regexp"
	"strconv"
)

// ErrMismatch is wrapped by the error for traffic that the document does not describe.
var ErrMismatch = errors.New("differs from /openapi.json")

var errNoRoute = errors.New("the document lacks this route")

// Pages are for browsers, and no part of the API.
var pages = regexp.MustCompile(`^/($|(console|demo)(/|$))`)

// Transport validates every answer, and every request that the server accepted.
// A mismatch is returned in place of the response. It is safe for concurrent use.
type Transport struct {
	Next http.RoundTripper
}

// RoundTrip implements http.RoundTripper. It reads the whole answer before it returns.
func (t Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	d, err := load()
	if err != nil {
		return nil, err
	}
	response, err := t.Next.RoundTrip(r)
	// A browser's preflight is no operation, and a socket's body has no end.
	if err != nil || pages.MatchString(r.URL.Path) || r.Method == http.MethodOptions || response.StatusCode == http.StatusSwitchingProtocols {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	if err := d.check(r, response, body); err != nil {
		return nil, fmt.Errorf("%w: %w\nthe answer was %d %.500s", ErrMismatch, err, response.StatusCode, body)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

func (d *document) check(r *http.Request, response *http.Response, body []byte) error {
	op, status := d.operation(r), response.StatusCode
	if op.fields == nil {
		// A path such as /v1/users//inbox is refused for its credential or its name.
		if status/100 != 4 {
			return errNoRoute
		}
		return nil
	}
	described := op.at("responses", strconv.Itoa(status))
	if described.fields == nil {
		return errors.New("the document lacks this status")
	}
	answer, err := checkAnswer(described, response.Header, body)
	if err != nil {
		return fmt.Errorf("in the answer: %w", err)
	}
	if status < http.StatusBadRequest {
		if err := op.checkRequest(r, answer); err != nil {
			return fmt.Errorf("in the accepted request: %w", err)
		}
	}
	return nil
}

// CheckWebhook says why the document does not describe a call that Belfry made to a webhook.
func CheckWebhook(header http.Header, body []byte) error {
	d, err := load()
	if err != nil {
		return err
	}
	call := d.top().at("webhooks", "job", "post")
	for _, parameter := range call.parameters() {
		name := parameter.fields["name"].(string)
		if err := parameter.validateText(header.Get(name)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	_, err = checkAnswer(call.at("requestBody"), header, body)
	return err
}

// checkAnswer returns the body's value, if it is JSON.
func checkAnswer(described part, header http.Header, body []byte) (any, error) {
	for name := range described.at("headers").fields {
		if err := described.at("headers", name).validateText(header.Get(name)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if described.at("content").fields == nil && len(body) == 0 {
		return nil, nil
	}
	mediaType, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	content := described.at("content", mediaType)
	if content.fields == nil {
		return nil, fmt.Errorf("the document lacks the content type %q", mediaType)
	}
	if mediaType != "application/json" {
		return nil, nil
	}
	answer, err := decode(body)
	if err != nil {
		return nil, err
	}
	return answer, content.validate(closed, answer)
}
