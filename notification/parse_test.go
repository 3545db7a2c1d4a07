package notification

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"testing"
	"unicode/utf8"
)

func FuzzNotification(f *testing.F) {
	for _, seed := range []string{
		`{"user":"42","title":"Order shipped","data":{"order":7}}`,
		"\ufeff" + ` { "users" : [1,"1","b"], "body":"\ud83d", "priority":"HIGH", "key":7, "id":"x", "url":"/a?b=%" } `,
		`{"topic":"orders.7","data":[ 9007199254740993, {"a":1,"a":"\udc00"} ],"ttl":"1h 30m","delay":1.5}`,
		`{"queue":"mail","kind":"k","expires_at":"2001-02-03 04:05:06+07:00","at":1000000000,"title":null}`,
		`{"user":"a","data":false,"fallback":{"after":"2d","queue":"email"},"transient":false}`,
		`{"user":"a","title":"<b>\u2028","url":"https://example.com/","transient":true}`,
		`{"user":"a","title":"a","cron":"30 2 * * *","timezone":"America/New_York"}`,
		`{"user":"a\u001fb","title":"a"}`, `{"user":"a","user":"b","data":0}`, `{"user":"a","data":0}{}`, `{"user":"a","title":"` + "\xff", `[]`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		n, err := Parse(text, "")
		if err != nil {
			checkRefusal(t, err)
			if n, err = ParseSchedule(text); err != nil {
				checkRefusal(t, err)
				return
			}
		}
		var sent map[string]json.RawMessage
		if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &sent); err != nil || !utf8.Valid(text) {
			t.Fatalf("accepted what is not JSON in UTF-8: %v", err)
		}
		checkContent(t, n, sent)
		for _, name := range append(n.Recipients(), n.ID, n.Key, n.Topic, n.Queue) {
			if bytes.ContainsFunc([]byte(name), func(r rune) bool { return r < ' ' }) || len(name) > MaxNameBytes {
				t.Fatalf("accepted the name %q", name)
			}
		}

		// A schedule stores JSON, and must fire what was accepted.
		var stored Notification
		n.When, n.Once = When{}, false
		if err := json.Unmarshal(n.JSON(), &stored); err != nil || !reflect.DeepEqual(&stored, n) {
			t.Fatalf("%+v is stored as %s, and comes back as %+v, %v", n, n.JSON(), stored, err)
		}
	})
}

func checkRefusal(t *testing.T, err error) {
	t.Helper()
	if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Code == "" || refusal.Message == "" || len(refusal.Message) > 2000 {
		t.Fatalf("the refusal is %#v", err)
	}
}

// checkContent requires that an event holds what encoding/json finds in the request.
func checkContent(t *testing.T, n *Notification, sent map[string]json.RawMessage) {
	t.Helper()
	event := append(n.AppendDetails(AppendText([]byte(`{"type":"message"`), "title", n.Title)), '}')
	var got map[string]json.RawMessage
	if err := json.Unmarshal(event, &got); err != nil || !utf8.Valid(event) || bytes.IndexByte(event, '\x1f') >= 0 {
		t.Fatalf("the event is %q: %v", event, err)
	}
	for _, field := range []string{"title", "body", "kind", "url"} {
		var have, want string
		_, _ = json.Unmarshal(got[field], &have), json.Unmarshal(sent[field], &want) // absent is empty
		if have != want {
			t.Fatalf("%s is %q, want %q", field, have, want)
		}
	}
	var data bytes.Buffer
	if _ = json.Compact(&data, sent["data"]); data.String() != "null" && !bytes.Equal(got["data"], data.Bytes()) {
		t.Fatalf("data is %s, want %s", got["data"], &data)
	}
}
