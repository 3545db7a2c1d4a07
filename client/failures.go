package client

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

// refusal reads an answer that is not a success. It may come from a proxy.
func (c *Client) refusal(response *http.Response) *Error {
	var answer struct{ Error *Error }
	err := json.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&answer)
	switch status, e := response.StatusCode, answer.Error; {
	case status/100 == 3:
		return c.unexpected(status, fmt.Sprintf("redirects to %q", response.Header.Get("Location")))
	case err != nil || e == nil || e.Code == "":
		return c.unexpected(status, fmt.Sprintf("answered %d %s, and not as Belfry does", status, http.StatusText(status)))
	case e.Message == "no such route": // not to be taken for a missing schedule
		return c.unexpected(status, "has no such route, so the URL's path may be wrong")
	default:
		e.Status, e.RequestID = status, response.Header.Get("X-Request-Id")
		return e
	}
}

func (c *Client) unexpected(status int, what string) *Error {
	return &Error{Code: codeUnexpected, Status: status, Message: c.base + " " + what}
}

// unreachable explains a failure of the network. One of TLS is not worth another attempt.
func (c *Client) unreachable(err error) *Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	e := &Error{Code: codeUnreachable, Message: fmt.Sprintf("no answer from %s: %v", c.base, err), cause: err}
	if errors.Is(err, http.ErrSchemeMismatch) {
		e.Code, e.Message = codeUnexpected, c.base+" does not speak TLS, so the URL should start with http://"
	} else if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		e.Code, e.Message = codeUnexpected, fmt.Sprintf("%s can't be trusted: %v", c.base, err)
	}
	return e
}

// passing reports whether a loop should wait out a failure. Once Belfry has
// answered the URL is known to be right, so a strange answer is a proxy's in a deploy.
func passing(err error, reached bool) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && (errors.Is(e, ErrUnavailable) || reached && e.Code == codeUnexpected)
}

// endedBy returns the last attempt's error, made to match that of ctx as well.
func endedBy(ctx context.Context, last error) error {
	if e, ok := errors.AsType[*Error](last); ok {
		e.cause = errors.Join(e.cause, ctx.Err())
	}
	return last
}
