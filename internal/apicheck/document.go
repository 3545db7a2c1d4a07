package apicheck

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/belfry-hub/belfry/web/openapi"
)

type object = map[string]any

// The document is compiled under two names. Its answers are open, so that
// clients allow for new fields, but a field that it doesn't describe is a fault.
const (
	asWritten = "urn:belfry:openapi"
	closed    = "urn:belfry:openapi-closed"
)

// A document finds operations and validates values. It is safe for concurrent use.
type document struct {
	root   object
	router *http.ServeMux // whose patterns are spelled as OpenAPI's paths are

	mu       sync.Mutex
	compiler *jsonschema.Compiler // keeps what it has compiled
}

var load = sync.OnceValues(func() (*document, error) {
	text, err := openapi.JSON()
	if err != nil {
		return nil, err
	}
	root, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	d := &document{root: root.(object), router: http.NewServeMux(), compiler: jsonschema.NewCompiler()}
	d.compiler.AssertFormat()
	for name, resource := range (object{asWritten: root, closed: closeObjects(root)}) {
		if err := d.compiler.AddResource(name, resource); err != nil {
			return nil, err
		}
	}
	for path := range d.top().at("paths").fields {
		d.router.Handle(path, http.NotFoundHandler())
	}
	return d, nil
})

// closeObjects returns a copy in which no object may have fields beyond its properties.
func closeObjects(value any) any {
	fields, ok := value.(object)
	if !ok {
		return value
	}
	fields = maps.Clone(fields)
	for name, inner := range fields {
		fields[name] = closeObjects(inner)
	}
	if fields["type"] == "object" && fields["properties"] != nil {
		fields["additionalProperties"] = false
	}
	return fields
}

// A part is an object of the document. Its fields are nil if there is no such object.
type part struct {
	document *document
	pointer  string
	fields   object
}

func (d *document) top() part { return part{document: d, fields: d.root} }

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// at goes down by these names.
func (p part) at(names ...string) part {
	for _, name := range names {
		p = p.child(name, p.fields[name])
	}
	return p
}

// child follows a reference, unless it is a schema's, which the validator follows.
func (p part) child(name string, value any) part {
	fields, _ := value.(object)
	if ref, ok := fields["$ref"].(string); ok && name != "schema" {
		return p.document.top().at(strings.Split(ref, "/")[1:]...)
	}
	return part{p.document, p.pointer + "/" + url.PathEscape(pointerEscapes.Replace(name)), fields}
}

func (p part) parameters() (all []part) {
	list, _ := p.fields["parameters"].([]any)
	for i, parameter := range list {
		all = append(all, p.at("parameters").child(fmt.Sprint(i), parameter))
	}
	return all
}

func (p part) required() bool { return p.fields["required"] == true }

// validate holds a value to p's schema, in one of the document's two forms.
func (p part) validate(form string, value any) error {
	p.document.mu.Lock()
	schema, err := p.document.compiler.Compile(form + "#" + p.at("schema").pointer)
	p.document.mu.Unlock()
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

// validateText is validate for a parameter or a header, whose text may stand
// for a number or a boolean. An empty one is absent.
func (p part) validateText(text string) error {
	if text == "" && !p.required() {
		return nil
	}
	if text == "" {
		return errMissing
	}
	if value, err := decode([]byte(text)); err == nil && p.validate(asWritten, value) == nil {
		return nil
	}
	return p.validate(asWritten, text)
}

func decode(text []byte) (any, error) { return jsonschema.UnmarshalJSON(bytes.NewReader(text)) }
