package e2e

import (
	"testing"
	"time"
)

func TestTokenThatNoRevokeCouldReachIsRefused(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.accepts(tokenWith(doc{"iat": time.Now().Add(5 * time.Minute).Unix()}))
	inMilliseconds := tokenWith(doc{"iat": time.Now().UnixMilli()})
	site.rejects(inMilliseconds)
	site.bearing(inMilliseconds).get("/v1/inbox").denied("milliseconds")
}
