package apicheck

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

var errMissing = errors.New("is required")

// An operation is a method on one of the document's paths.
type operation struct {
	part
	item part
	path string
}

func (d *document) operation(r *http.Request) operation {
	_, path := d.router.Handler(r)
	item := d.top().at("paths", path)
	return operation{item.at(strings.ToLower(r.Method)), item, path}
}

// CheckRequest says why the document does not allow a request. It reads the
// body through GetBody, and passes over a body that can't be read twice.
func CheckRequest(r *http.Request) error {
	d, err := load()
	if err != nil {
		return err
	}
	op := d.operation(r)
	if op.fields == nil {
		return errNoRoute
	}
	return op.checkRequest(r, nil)
}

// checkRequest leaves out the items of a batch that the answer refuses.
func (op operation) checkRequest(r *http.Request, answer any) error {
	if security, own := op.fields["security"].([]any); (!own || len(security) > 0) && r.Header.Get("Authorization") == "" {
		return fmt.Errorf("a credential %w", errMissing)
	}
	if err := op.checkParameters(r); err != nil {
		return err
	}
	if r.GetBody == nil && r.Body != nil {
		return nil
	}
	body, err := readJSON(r)
	described := op.at("requestBody")
	switch {
	case described.fields == nil:
		return nil // HTTP lets a server ignore such a body
	case err != nil:
		return err
	case body == nil && described.required():
		return fmt.Errorf("the body %w", errMissing)
	case body == nil:
		return nil
	}
	dropRefused(body, answer)
	dropNulls(body)
	return described.at("content", "application/json").validate(asWritten, body)
}

func (op operation) checkParameters(r *http.Request) error {
	query, segments := r.URL.Query(), strings.Split(r.URL.EscapedPath(), "/")
	strict := r.Method != http.MethodGet
	for _, parameter := range append(op.item.parameters(), op.parameters()...) {
		name, text := parameter.fields["name"].(string), ""
		switch parameter.fields["in"] {
		case "path":
			text, _ = url.PathUnescape(segments[slices.Index(strings.Split(op.path, "/"), "{"+name+"}")])
		case "header":
			text = r.Header.Get(name)
		case "query":
			text, strict = query.Get(name), true
			query.Del(name)
		}
		if err := parameter.validateText(text); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	// Only a GET without parameters ignores its query.
	if strict && len(query) > 0 {
		return fmt.Errorf("no such parameter: %s", query.Encode())
	}
	return nil
}

// readJSON returns nil for no body.
func readJSON(r *http.Request) (any, error) {
	if r.GetBody == nil {
		return nil, nil
	}
	body, err := r.GetBody()
	if err != nil {
		return nil, err
	}
	defer body.Close()
	text, err := io.ReadAll(body)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return nil, err
	}
	return decode(bytes.TrimPrefix(text, []byte("\ufeff")))
}

// dropNulls applies the document's rule that a null field counts as left out.
func dropNulls(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	case object:
		for name, field := range value {
			if dropNulls(field); field == nil {
				delete(value, name)
			}
		}
	}
}

func dropRefused(body, answer any) {
	items, _ := field(body, "notifications").([]any)
	results, _ := field(answer, "results").([]any)
	if len(results) == 0 || len(results) != len(items) {
		return
	}
	accepted := []any{}
	for i, item := range items {
		if field(results[i], "error") == nil {
			accepted = append(accepted, item)
		}
	}
	body.(object)["notifications"] = accepted
}

func field(value any, name string) any {
	fields, _ := value.(object)
	return fields[name]
}
