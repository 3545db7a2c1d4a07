package web

import (
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
)

// bearer returns the request's credential, or "".
func bearer(c echo.Context) string {
	scheme, credential, _ := strings.Cut(c.Request().Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(credential)
}

func unauthorized(message string) error {
	return &failure{http.StatusUnauthorized, "unauthorized", message}
}

func (s *server) isKey(credential string) bool {
	matches := 0
	for _, key := range s.APIKeys {
		matches |= subtle.ConstantTimeCompare([]byte(credential), []byte(key))
	}
	return matches == 1
}

// requireKey admits backends.
func (s *server) requireKey(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		switch credential := bearer(c); {
		case credential == "":
			return unauthorized("send the API key as Authorization: Bearer KEY")
		case s.isKey(credential):
			return withBody(c, &s.backendBodies, next)
		case strings.Count(credential, ".") == 2:
			return unauthorized("this route takes the API key, not a user's token")
		}
		return unauthorized("the API key is wrong")
	}
}
