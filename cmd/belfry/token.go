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
	if err := notification.CheckName(c.User); err != nil {
		return usageError("the user %v", err)
	}
	for _, pattern := range given(c.Topics...) {
		if err := notification.CheckPattern(pattern); err != nil {
			return usageError("--topics: %v", err)
		}
	}
	if c.JWTSecret == "" {
		secrets, err := readDevSecrets(c.Dir)
		if err != nil {
			return usageError("no secret to sign with: set BELFRY_JWT_SECRET, or run belfry dev first (%v)", err)
		}
		c.JWTSecret = secrets.JWTSecret
	}
	signer := client.Signer{Secret: c.JWTSecret, Issuer: c.JWTIssuer, Audience: c.JWTAudience}
	token, err := signer.Sign(c.User, time.Duration(c.TTL), given(c.Topics...)...)
	if err == nil {
		fmt.Println(token)
	}
	return err
}
