package web

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/belfry-hub/belfry/notification"
)

// Origins are the pages, besides Belfry's own, that may connect and call the inbox routes.
type Origins []string

var originPattern = regexp.MustCompile(`^(\*|[a-z][a-z0-9+.-]*://((\*\.)?[a-z0-9_.-]+|\[[0-9a-f:.]+\])(:(\d+|\*))?)$`)

// ParseOrigins reads origins such as https://app.example.com, https://*.example.com or *.
func ParseOrigins(texts []string) (Origins, error) {
	var origins Origins
	for _, text := range texts {
		origin := canonical(strings.TrimSuffix(text, "/"))
		if !originPattern.MatchString(origin) {
			return nil, fmt.Errorf("BELFRY_ALLOWED_ORIGINS: %q is not an origin such as https://app.example.com or https://*.example.com", text)
		}
		origins = append(origins, origin)
	}
	return origins, nil
}

// canonical spells an origin as a browser does.
func canonical(origin string) string {
	origin = strings.ToLower(origin)
	if strings.HasPrefix(origin, "https:") {
		return strings.TrimSuffix(origin, ":443")
	}
	return strings.TrimSuffix(origin, ":80")
}

// check refuses a request from a page that is not allowed. A request without
// an Origin is not from a page.
func (o Origins) check(r *http.Request) error {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return nil
	}
	if u, err := url.Parse(origin); err == nil && u.Host != "" && strings.EqualFold(u.Host, r.Host) {
		return nil
	}
	origin = canonical(origin)
	if slices.Contains(o, "*") || originPattern.MatchString(origin) && notification.Granted(o, origin) {
		return nil
	}
	return &failure{http.StatusForbidden, "forbidden_origin", "the origin " + notification.Quote(origin) + " is not in BELFRY_ALLOWED_ORIGINS"}
}
