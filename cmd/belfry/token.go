package main

import (
	"fmt"
	"time"

	"github.com/belfry-hub/belfry/client"
	"github.com/belfry-hub/belfry/notification"
)

type tokenCommand struct {
	User      string                `arg:"" help:"The user's id."`
	Topics    []string              `help:"Patterns that the token grants."`
	TTL       notification.Duration `default:"1h" help:"How long it lasts."`
	JWTSecret string                `env:"BELFRY_JWT_SECRET" help:"The secret to sign with. Default: that of belfry dev."`
	Dir       string                `default:"${dev_dir}" type:"path" help:"The folder of belfry dev."`
	claimSettings
}

func (c *tokenCommand) Run() error {
	if err := checkGrant(c.User, c.Topics); err != nil {
		return err
	}
	if c.JWTSecret == "" {
		secrets, err := readDevSecrets(c.Dir)
		if err != nil {
			return usageError("no secret to sign with: set BELFRY_JWT_SECRET, or run belfry dev first (%v)", err)
		}
		c.JWTSecret = secrets.JWTSecret
	}
	signer, err := c.signer(c.JWTSecret)
	if err != nil {
		return err
	}
	token, err := signer.Sign(c.User, time.Duration(c.TTL), given(c.Topics...)...)
	if err == nil {
		fmt.Println(token)
	}
	return err
}

// checkGrant refuses a user or a pattern that no node would take.
func checkGrant(user string, topics []string) error {
	if err := notification.CheckName(user); err != nil {
		return usageError("the user %v", err)
	}
	for _, pattern := range given(topics...) {
		if err := notification.CheckPattern(pattern); err != nil {
			return usageError("--topics: %v", err)
		}
	}
	return nil
}

// signer returns what signs tokens with these claims.
func (s claimSettings) signer(secret string) (client.Signer, error) {
	if len(secret) < 32 {
		return client.Signer{}, usageError("BELFRY_JWT_SECRET (--jwt-secret) is %s long; give the node's, which has 32 or more", counted(len(secret), "byte"))
	}
	return client.Signer{Secret: secret, Issuer: s.JWTIssuer, Audience: s.JWTAudience}, nil
}
