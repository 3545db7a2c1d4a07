package web

import "github.com/labstack/echo/v4"

func (s *server) routeConsole(e *echo.Echo) {
	e.GET("/console/", func(c echo.Context) error { return serveFile(c, "console/index.html") })
	e.GET("/console/:file", func(c echo.Context) error { return serveFile(c, "console/"+c.Param("file")) })
}
