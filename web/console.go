package web

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

// The console holds the API key, so it runs only its own files, talks only to
// its own origin, and can't be framed.
const consolePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

func (s *server) routeConsole(e *echo.Echo) {
	// Relative, since only the browser knows the path that a proxy has taken off.
	e.GET("/console", func(c echo.Context) error { return c.Redirect(http.StatusFound, "console/") })
	e.GET("/console/", func(c echo.Context) error { return serveConsole(c, "index.html") })
	e.GET("/console/:file", func(c echo.Context) error { return serveConsole(c, c.Param("file")) })
}

func serveConsole(c echo.Context, name string) error {
	header := c.Response().Header()
	header.Set("Content-Security-Policy", consolePolicy)
	header.Set("X-Frame-Options", "DENY")
	header.Set("Referrer-Policy", "no-referrer")
	return serveFile(c, "console/"+name)
}
