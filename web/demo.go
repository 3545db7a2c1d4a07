package web

import (
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/belfry-hub/belfry/notification"
	"github.com/labstack/echo/v4"
)

func (s *server) routeDemo(e *echo.Echo) {
	e.GET("/", func(c echo.Context) error { return serveFile(c, "demo/index.html") })
	e.GET("/demo/:file", func(c echo.Context) error { return serveFile(c, "demo/"+c.Param("file")) })
	e.GET("/demo/token", s.demoToken, s.requireLoopback)
	e.GET("/demo/key", func(c echo.Context) error {
		return answer(c, http.StatusOK, object{"key": s.APIKeys[0]})
	}, s.requireLoopback)
}

// requireLoopback keeps out a site that has pointed its own name at this machine.
func (s *server) requireLoopback(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if !IsLoopback((&url.URL{Host: c.Request().Host}).Hostname()) {
			return &failure{http.StatusForbidden, "forbidden", "open the demo at 127.0.0.1 or localhost"}
		}
		return next(c)
	}
}

// IsLoopback reports whether a host can only be this machine.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

func (s *server) demoToken(c echo.Context) error {
	user := c.QueryParam("user")
	if err := notification.CheckName(user); err != nil {
		return notification.Invalid("user", "%v", err)
	}
	token, err := s.Tokens.Sign(user, []string{"*"}, time.Hour)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, object{"token": token})
}
