package web

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/belfry-hub/belfry/notification"
)

func FuzzFrame(f *testing.F) {
	for _, seed := range []string{
		`{"type":"connect","token":"a.b.c","cursor":null,"newer":{"field":1}}`, `{"type":"ack","cursor":"0123456789.0","ref":7}`,
		`{"ref":{"a": [1, "\ud83d"]},"type":"subscribe","pattern":"orders.*"}`, `{"type":"unsubscribe","pattern":"a b","ref":"1"}`,
		`{"type":"refresh","token":7,"ref":"r"}`, `{"type":"ack","type":"connect"}`, `{"ref":"` + "\xff" + `"}`, `{"ref":1,`, `[]`, ``,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := parseFrame(text)
		// The ref is spliced into the answer, also to a frame that is refused.
		if got.ref != nil && (!json.Valid(got.ref) || !utf8.Valid(got.ref)) {
			t.Fatalf("the ref is %q", got.ref)
		}
		if err != nil {
			if err.Error() == "" {
				t.Fatal("the refusal gives no cause")
			}
			return
		}
		var sent map[string]json.RawMessage
		if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &sent); err != nil {
			t.Fatalf("accepted what is not a JSON object: %v", err)
		}
		for field, have := range map[string]string{"type": got.kind, "token": got.token, "cursor": got.cursor, "pattern": got.pattern} {
			var want string
			if err := json.Unmarshal(sent[field], &want); have != want || err != nil && sent[field] != nil {
				t.Fatalf("%s is %q, want %s", field, have, sent[field])
			}
		}
		var ref bytes.Buffer
		if _ = json.Compact(&ref, sent["ref"]); ref.String() != "null" && !bytes.Equal(got.ref, ref.Bytes()) {
			t.Fatalf("the ref is %s, want %s", got.ref, &ref)
		}
		subscribes := got.kind == "subscribe" || got.kind == "unsubscribe"
		if !slices.Contains([]string{"connect", "ack", "refresh"}, got.kind) && (!subscribes || notification.CheckPattern(got.pattern) != nil) {
			t.Fatalf("accepted %+v", got)
		}
	})
}
