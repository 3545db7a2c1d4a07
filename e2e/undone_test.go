package e2e

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
)

// A master that was replaced gives out positions that the new one never had.
func TestACursorFromUndoneWritesIsReset(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ann := site.connect("ann")
	site.send("ann", "missed")
	epoch, digits, _ := strings.Cut(ann.expect("missed").text("cursor"), ".")
	position, err := strconv.ParseInt(digits, 36, 64)
	check(t, err)
	undone := epoch + "." + strconv.FormatInt(position+1, 36)
	site.send("ann", "later")
	ann.expect("later")

	equal(t, ann.ask(doc{"type": "ack", "cursor": undone}).text("type"), "error")
	site.as("ann").post("/v1/inbox/read", doc{"all": true, "cursor": undone}).refused(http.StatusBadRequest, "cursor")
	site.connect("ann", from(undone)).replayedAfterGap("reset", "missed", "later")
}
