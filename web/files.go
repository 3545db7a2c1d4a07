package web

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"path"
	"time"

	"github.com/belfry-hub/belfry/static"
	"github.com/labstack/echo/v4"
)

// Not the host's table, which on Windows may call a script text/plain.
var contentTypes = map[string]string{
	".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8",
	".html": "text/html; charset=utf-8", ".svg": "image/svg+xml", ".json": "application/json",
}

// serveFile has browsers revalidate every time, so that modules which import
// each other never go stale apart.
func serveFile(c echo.Context, name string) error {
	content, err := static.Files.ReadFile(name)
	if err != nil {
		return echo.ErrNotFound
	}
	header := c.Response().Header()
	header.Set("Content-Type", contentTypes[path.Ext(name)])
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", fmt.Sprintf(`"%.12x"`, sha256.Sum256(content)))
	http.ServeContent(c.Response(), c.Request(), name, time.Time{}, bytes.NewReader(content))
	return nil
}

// serveModule serves the client and the bell, which a page of any origin may import.
func serveModule(c echo.Context) error {
	if name := c.Param("file"); path.Ext(name) == ".js" && path.Base(name) == name {
		c.Response().Header().Set("Access-Control-Allow-Origin", "*")
		return serveFile(c, name)
	}
	return echo.ErrNotFound
}
