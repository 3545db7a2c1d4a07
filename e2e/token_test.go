package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/belfry-hub/belfry/internal/testbed"
)

const (
	closeNoConnect = 4400
	closeBadToken  = 4401
	closeRevoked   = 4403
	closeExpired   = 4419
	closeTooMany   = 4429
)

// claimsWith changes ann's claims. A nil removes one.
func claimsWith(changes doc) jwt.MapClaims {
	claims := testbed.Claims("ann")
	for name, value := range changes {
		if claims[name] = value; value == nil {
			delete(claims, name)
		}
	}
	return claims
}

func tokenWith(changes doc) string { return testbed.Sign(claimsWith(changes)) }

func sign(t *testing.T, token *jwt.Token, key any) string {
	t.Helper()
	signed, err := token.SignedString(key)
	check(t, err)
	return signed
}

// accepts and rejects try a token of ann's on the socket and on HTTP.
func (c caller) accepts(token string) {
	c.t.Helper()
	c.connect("ann", using(token)).close()
	c.bearing(token).get("/v1/inbox").ok(nil)
}

func (c caller) rejects(token string) {
	c.t.Helper()
	c.dial().hello(using(token)).closedWith(closeBadToken)
	c.bearing(token).get("/v1/inbox").refused(http.StatusUnauthorized)
}

func TestBadTokensAreRejected(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	claims := testbed.Claims("ann")
	site.accepts(tokenWith(doc{"iat": nil}))
	for _, token := range []string{
		"", "nonsense", testbed.APIKey,
		sign(t, jwt.NewWithClaims(jwt.SigningMethodHS256, claims), []byte(testbed.APIKey)),
		sign(t, jwt.NewWithClaims(jwt.SigningMethodHS256, claims), []byte{}),
		sign(t, jwt.NewWithClaims(jwt.SigningMethodHS512, claims), []byte(testbed.Secret)),
		sign(t, jwt.NewWithClaims(jwt.SigningMethodNone, claims), jwt.UnsafeAllowNoneSignatureType),
		tokenWith(doc{"exp": nil}), tokenWith(doc{"nbf": time.Now().Add(time.Hour).Unix()}),
		tokenWith(doc{"sub": nil}), tokenWith(doc{"sub": ""}), tokenWith(doc{"sub": "a\nb"}), tokenWith(doc{"sub": 1.5}),
		tokenWith(doc{"topics": 7}),
	} {
		site.rejects(token)
	}
}

func TestEachRouteTakesOneKindOfCredential(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	for _, route := range []string{
		"POST /v1/notifications", "POST /v1/notifications/batch", "POST /v1/retractions",
		"GET /v1/schedules", "DELETE /v1/schedules?prefix=a", "GET /v1/schedules/a", "PUT /v1/schedules/a", "DELETE /v1/schedules/a", "GET /v1/cron",
		"GET /v1/users/ann", "DELETE /v1/users/ann", "GET /v1/users/ann/trace", "POST /v1/users/ann/revoke", "GET /v1/topics/a",
		"GET /v1/users/ann/inbox", "POST /v1/users/bob/inbox/read", "PUT /v1/users/ann/inbox/follows/a",
		"GET /v1/queues", "GET /v1/queues/a", "PUT /v1/queues/a", "DELETE /v1/queues/a", "POST /v1/queues/a/claim", "GET /v1/queues/a/dead",
	} {
		method, path, _ := strings.Cut(route, " ")
		for _, credential := range []string{"", testbed.APIKey + "x", testbed.APIKey[1:], testbed.Secret, testbed.Token("ann", "*")} {
			site.bearing(credential).call(method, path, doc{"user": "ann", "title": "a"}).refused(http.StatusUnauthorized)
		}
	}
	site.get("/v1/inbox").refused(http.StatusUnauthorized)
	site.connect("ann").replayed()
}

func TestIssuerAndAudienceAreCheckedWhenSet(t *testing.T) {
	t.Parallel()
	site := newSite(t, settings{"BELFRY_JWT_ISSUER": "shop", "BELFRY_JWT_AUDIENCE": "belfry"})
	site.accepts(tokenWith(doc{"iss": "shop", "aud": []string{"api", "belfry"}}))
	for _, claims := range []doc{{"iss": "shop"}, {"aud": "belfry"}, {"iss": "blog", "aud": "belfry"}, {"iss": "shop", "aud": "api"}} {
		site.rejects(tokenWith(claims))
	}
}

func TestPreviousCredentialsWorkDuringARotation(t *testing.T) {
	t.Parallel()
	secret, key := strings.Repeat("s", 32), strings.Repeat("k", 32)
	site := newSite(t, settings{"BELFRY_JWT_SECRET": secret, "BELFRY_API_KEY": key})
	rotating := site.addNode(settings{"BELFRY_JWT_SECRET_PREVIOUS": testbed.Secret, "BELFRY_API_KEY_PREVIOUS": testbed.APIKey})
	rotating.accepts(testbed.Token("ann"))
	rotating.accepts(sign(t, jwt.NewWithClaims(jwt.SigningMethodHS256, testbed.Claims("ann")), []byte(secret)))
	rotating.send("ann", "old key")
	rotating.bearing(key).send("ann", "new key")

	site.rejects(testbed.Token("ann"))
	site.post(sendPath, doc{"user": "ann", "title": "a"}).refused(http.StatusUnauthorized)
}

func TestExpiryClosesUnlessRefreshed(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	expired := tokenWith(doc{"exp": time.Now().Add(-time.Hour).Unix()})
	site.dial().hello(using(expired)).closedWith(closeExpired)
	site.bearing(expired).get("/v1/inbox").refused(http.StatusUnauthorized, "expired")

	expiry := time.Now().Add(5 * time.Second).Truncate(time.Second)
	refreshed := site.connect("ann", using(tokenWith(doc{"exp": expiry.Unix()})))
	refreshed.ask(doc{"type": "refresh", "token": testbed.Token("ann")}).must(t, granted)
	site.connect("ann", using(tokenWith(doc{"exp": expiry.Unix() + 1}))).closedWith(closeExpired)
	equal(t, time.Now().After(expiry.Add(time.Second)), true)
	site.send("ann", "still here")
	refreshed.expect("still here")
}

func TestRefreshChangesTheGrantsButNotTheUser(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	ann := site.listen("ann", "orders.*", "news")
	ann.ask(doc{"type": "refresh", "token": testbed.Token("bob", "*")}).must(t, forbidden)
	for _, token := range []string{"nonsense", tokenWith(doc{"exp": 1})} {
		ann.ask(doc{"type": "refresh", "token": token}).must(t, doc{"type": "error", "code": "invalid_token"})
	}
	site.publish("orders.7")
	ann.hear("orders.7")

	ann.write(doc{"type": "refresh", "ref": "r", "token": testbed.Token("ann", "news", "chat")})
	answer, ended := ann.news(), ann.news()
	if answer["ref"] == nil {
		answer, ended = ended, answer
	}
	answer.must(t, doc{"type": "ok", "ref": "r"})
	ended.must(t, forbidden).must(t, doc{"pattern": "orders.*"})
	ann.subscribe("chat")
	ann.ask(subscription("orders.*")).must(t, forbidden)
	site.publish("orders.7", "news")
	ann.hear("news")
}

func TestTokenThatNoRevokeCouldReachIsRefused(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	site.accepts(tokenWith(doc{"iat": time.Now().Add(5 * time.Minute).Unix()}))
	inMilliseconds := tokenWith(doc{"iat": time.Now().UnixMilli()})
	site.rejects(inMilliseconds)
	site.bearing(inMilliseconds).get("/v1/inbox").denied("milliseconds")
}
