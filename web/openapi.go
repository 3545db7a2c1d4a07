package web

import (
	"net/http"

	"github.com/belfry-hub/belfry/web/openapi"
	"github.com/labstack/echo/v4"
)

// serveOpenAPI serves the description of the routes, which a viewer of any origin may load.
func serveOpenAPI(c echo.Context) error {
	document, err := openapi.JSON()
	if err != nil {
		return err
	}
	c.Response().Header().Set("Access-Control-Allow-Origin", "*")
	return answerRaw(c, http.StatusOK, document)
}
