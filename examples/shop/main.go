// Command shop is a small shop that leaves its waiting and its background work to Belfry.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"html/template"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/belfry-hub/belfry/client"
)

// A real shop takes the user from its session.
const customer = "ann"

//go:embed index.html
var pageText string

func main() {
	s := &shop{orders: map[string]string{}}
	addr := flag.String("addr", "127.0.0.1:3000", "where to listen")
	flag.DurationVar(&s.payWithin, "pay-within", 20*time.Second, "cancel an unpaid order after this; in earnest, 30m")
	flag.DurationVar(&s.rateAfter, "rate-after", 15*time.Second, "ask for a rating after this; in earnest, 48h")
	flag.DurationVar(&s.emailAfter, "email-after", 10*time.Second, "email what is unread after this; in earnest, 5m")
	flag.Parse()

	var err error
	if s.belfry, err = client.New(os.Getenv("BELFRY_URL"), os.Getenv("BELFRY_API_KEY")); err != nil {
		log.Fatalf("%v; first paste the export line that belfry dev printed", err)
	}
	listener, err := net.Listen("tcp", *addr)
	if err != nil {
		log.Fatalf("%v; choose another -addr", err)
	}
	ctx := context.Background()
	go func() { log.Fatal(s.belfry.Work(ctx, unpaidQueue, client.WorkOptions{}, s.cancelUnpaid)) }()
	go func() { log.Fatal(s.belfry.Work(ctx, outboxQueue, client.WorkOptions{}, s.dispatch)) }()
	fmt.Printf("Open http://%s\n", listener.Addr())
	log.Fatal(http.Serve(listener, routes(s, client.Signer{Secret: os.Getenv("BELFRY_JWT_SECRET")})))
}

func routes(s *shop, signer client.Signer) http.Handler {
	page := template.Must(template.New("").Parse(pageText))
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _ = page.Execute(w, s.belfry.URL()) })

	handle := func(route string, do func(*http.Request) (string, error)) {
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			text, err := do(r)
			if err != nil {
				http.Error(w, err.Error(), http.StatusConflict)
				return
			}
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			fmt.Fprint(w, text)
		})
	}
	handle("GET /belfry-token", func(*http.Request) (string, error) { return signer.Sign(customer, time.Hour) })
	handle("POST /orders", func(r *http.Request) (string, error) { return s.order(r.Context()) })
	handle("POST /orders/{order}/pay", func(r *http.Request) (string, error) { return "", s.pay(r.Context(), r.PathValue("order")) })
	handle("POST /verify", func(r *http.Request) (string, error) { return "", s.verify(r.Context()) })
	handle("POST /remind", func(r *http.Request) (string, error) { return s.remind(r.Context(), r.FormValue("timezone")) })
	return mux
}
