package main

import (
	"fmt"
	"time"

	"github.com/belfry-hub/belfry/notification"
	"github.com/belfry-hub/belfry/web"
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
		return fmt.Errorf("the user %w", err)
	}
	for _, pattern := range given(c.Topics...) {
		if err := notification.CheckPattern(pattern); err != nil {
			return fmt.Errorf("--topics: %w", err)
		}
	}
	if c.JWTSecret == "" {
		secrets, err := readDevSecrets(c.Dir)
		if err != nil {
			return fmt.Errorf("no secret to sign with: set BELFRY_JWT_SECRET, or run belfry dev first (%w)", err)
		}
		c.JWTSecret = secrets.JWTSecret
	}
	signer := web.TokenOptions{Secrets: []string{c.JWTSecret}, Issuer: c.JWTIssuer, Audience: c.JWTAudience}
	token, err := signer.Sign(c.User, given(c.Topics...), time.Duration(c.TTL))
	if err == nil {
		fmt.Println(token)
	}
	return err
}
