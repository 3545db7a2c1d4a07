package web

import (
	"context"
	"crypto/ecdsa"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/belfry-hub/belfry/hub"
	"github.com/belfry-hub/belfry/notification"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"
)

// TokenOptions say how to check tokens. One of Secrets, PublicKeyFile and JWKSURL is set.
type TokenOptions struct {
	Secrets          []string // the current one first
	PublicKeyFile    string
	JWKSURL          string
	Issuer, Audience string
}

// Tokens checks users' tokens. It is safe for concurrent use.
type Tokens struct {
	TokenOptions
	methods []string
	key     jwt.Keyfunc
	parser  *jwt.Parser
}

func init() { jwt.TimePrecision = time.Millisecond } // exp and iat may have fractions

// NewTokens loads the keys. A JWKS is kept fresh until ctx ends.
func NewTokens(ctx context.Context, opts TokenOptions) (t *Tokens, err error) {
	t = &Tokens{TokenOptions: opts}
	switch {
	case opts.JWKSURL != "":
		if err := t.useJWKS(ctx); err != nil {
			return nil, fmt.Errorf("BELFRY_JWKS_URL: no keys could be fetched: %w", err)
		}
	case opts.PublicKeyFile != "":
		if err := t.usePublicKey(); err != nil {
			return nil, fmt.Errorf("BELFRY_JWT_PUBLIC_KEY_FILE: %w", err)
		}
	default:
		var keys jwt.VerificationKeySet
		for _, secret := range opts.Secrets {
			keys.Keys = append(keys.Keys, []byte(secret))
		}
		t.use(keys, "HS256")
	}
	rules := []jwt.ParserOption{jwt.WithValidMethods(t.methods), jwt.WithExpirationRequired(), jwt.WithIssuer(opts.Issuer)}
	if opts.Audience != "" {
		rules = append(rules, jwt.WithAudience(opts.Audience))
	}
	t.parser = jwt.NewParser(rules...)
	return t, nil
}

func (t *Tokens) use(key any, method string) {
	t.key, t.methods = func(*jwt.Token) (any, error) { return key, nil }, []string{method}
}

func (t *Tokens) usePublicKey() error {
	pem, err := os.ReadFile(t.PublicKeyFile)
	if err != nil {
		return err
	}
	if key, err := jwt.ParseRSAPublicKeyFromPEM(pem); err == nil {
		t.use(key, "RS256")
	} else if key, err := jwt.ParseECPublicKeyFromPEM(pem); err == nil {
		t.use(key, curveMethod(key))
	} else if key, err := jwt.ParseEdPublicKeyFromPEM(pem); err == nil {
		t.use(key, "EdDSA")
	} else {
		return errors.New("holds no RSA, ECDSA or Ed25519 public key in PEM; for a private key, run openssl pkey -pubout")
	}
	return nil
}

func curveMethod(key *ecdsa.PublicKey) string {
	return map[string]string{"P-256": "ES256", "P-384": "ES384", "P-521": "ES512"}[key.Params().Name]
}

func (t *Tokens) useJWKS(ctx context.Context) error {
	keys, err := keyfunc.NewDefaultOverrideCtx(ctx, []string{t.JWKSURL}, keyfunc.Override{
		HTTPTimeout:               3 * time.Second,
		NoErrorReturnFirstHTTPReq: new(false),
		RefreshInterval:           10 * time.Minute,
		// An unknown kid fetches the set again, but never makes a client wait its turn.
		RefreshUnknownKID: rate.NewLimiter(rate.Every(5*time.Second), 3),
		RateLimitWaitMax:  3 * time.Second,
		RefreshErrorHandlerFunc: func(string) func(context.Context, error) {
			return func(_ context.Context, err error) { slog.Warn("could not refresh the JWKS", "error", err) }
		},
	})
	if err != nil {
		return err
	}
	t.key, t.methods = keys.Keyfunc, []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}
	return nil
}

type claims struct {
	jwt.RegisteredClaims
	Sub    json.RawMessage `json:"sub"` // may be a number
	Topics json.RawMessage `json:"topics"`
}

// Check returns whom a token stands for, or why it is refused: hub.ErrExpired
// if that is its only fault. The reason never quotes the token.
func (t *Tokens) Check(token string) (id hub.Identity, why *hub.Closure) {
	var c claims
	parsed, err := t.parser.ParseWithClaims(token, &c, t.key)
	if reason := t.explain(parsed, &c, err); reason != "" {
		return id, hub.BadToken(reason)
	}
	if c.Sub == nil || notification.Value(c.Sub).Null() {
		return id, hub.BadToken("the token has no sub, which names the user")
	}
	user, bad := notification.Value(c.Sub).Name()
	if bad != nil {
		return id, hub.BadToken("the token's sub " + bad.Error())
	}
	if c.Topics != nil && json.Unmarshal(c.Topics, &id.Grants) != nil {
		return id, hub.BadToken("the token's topics must be an array of patterns")
	}
	// Such a token would outlast every revoke. The hour allows for a backend's clock.
	if c.IssuedAt != nil && time.Until(c.IssuedAt.Time) > time.Hour {
		return id, hub.BadToken("the token's iat is in the future; give it in seconds, not milliseconds")
	}
	if err != nil {
		return id, hub.ErrExpired
	}
	if id.User, id.Expires = user, c.ExpiresAt.Time; c.IssuedAt != nil {
		id.Issued = c.IssuedAt.Time
	}
	return id, nil
}

// explain names any fault of a token but its having expired.
func (t *Tokens) explain(token *jwt.Token, c *claims, err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, jwt.ErrTokenMalformed):
		return "the token is not a well-formed JWT"
	case errors.Is(err, jwt.ErrTokenUnverifiable):
		return "no key here matches the token's alg and kid"
	case errors.Is(err, jwt.ErrTokenSignatureInvalid) && len(t.methods) == 1 && token.Method.Alg() != t.methods[0]:
		return "the token is signed with " + token.Method.Alg() + ", and the key takes " + t.methods[0]
	case !errors.Is(err, jwt.ErrTokenInvalidClaims):
		return "the token's signature is wrong: it was signed with another key"
	case c.ExpiresAt == nil:
		return "the token has no exp"
	case errors.Is(err, jwt.ErrTokenInvalidIssuer), t.Issuer != "" && c.Issuer == "":
		return "the token's iss is not the expected issuer"
	case errors.Is(err, jwt.ErrTokenInvalidAudience), errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		return "the token's aud lacks the expected audience"
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return "the token's nbf is in the future"
	}
	return ""
}

// Sign returns a token for user that Check accepts. It needs a secret.
func (o TokenOptions) Sign(user string, topics []string, ttl time.Duration) (string, error) {
	now := time.Now()
	c := jwt.MapClaims{"sub": user, "iat": now.Unix(), "exp": now.Add(ttl + time.Second - 1).Unix()}
	for name, value := range map[string]string{"iss": o.Issuer, "aud": o.Audience} {
		if value != "" {
			c[name] = value
		}
	}
	if len(topics) > 0 {
		c["topics"] = topics
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString([]byte(o.Secrets[0]))
}
