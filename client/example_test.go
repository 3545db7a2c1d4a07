package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/belfry-hub/belfry/client"
)

func ExampleClient_Send() {
	belfry, err := client.New(os.Getenv("BELFRY_URL"), os.Getenv("BELFRY_API_KEY"))
	if err != nil {
		log.Fatal(err)
	}
	_, err = belfry.Send(context.Background(), client.Notification{User: "42", Title: "Order shipped", URL: "orders/7"})
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		fmt.Println(refusal.Field, errors.Is(err, client.ErrInvalid))
	}
	// Output: url true
}

func ExampleClient_PutSchedule() {
	ctx := context.Background()
	belfry, err := client.New(os.Getenv("BELFRY_URL"), os.Getenv("BELFRY_API_KEY"))
	if err != nil {
		log.Fatal(err)
	}
	reminder := client.Notification{User: "42", Title: "Your order is unpaid", Delay: 30 * time.Minute}
	if _, err := belfry.PutSchedule(ctx, "order-7-unpaid", reminder); err != nil {
		log.Fatal(err)
	}

	// The order is paid.
	switch err := belfry.CancelSchedule(ctx, "order-7-unpaid"); {
	case errors.Is(err, client.ErrAlreadyFired):
		fmt.Println("too late")
	case err != nil:
		log.Fatal(err)
	default:
		fmt.Println("cancelled")
	}
	// Output: cancelled
}

func ExampleClient_Work() {
	ctx := context.Background()
	belfry, err := client.New(os.Getenv("BELFRY_URL"), os.Getenv("BELFRY_API_KEY"))
	if err != nil {
		log.Fatal(err)
	}
	type email struct{ To string }
	if _, err := belfry.Send(ctx, client.Notification{Queue: "email", Data: email{"ann@example.com"}}); err != nil {
		log.Fatal(err)
	}

	err = belfry.Work(ctx, "email", client.WorkOptions{Concurrency: 4, UntilEmpty: true}, func(_ context.Context, job client.Job) error {
		var mail email
		if err := json.Unmarshal(job.Data, &mail); err != nil {
			return err // the job is tried again later
		}
		fmt.Println("mail to", mail.To)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: mail to ann@example.com
}

func ExampleClient_Listen() {
	belfry, err := client.New(os.Getenv("BELFRY_URL"), os.Getenv("BELFRY_API_KEY"))
	if err != nil {
		log.Fatal(err)
	}
	if _, err := belfry.Send(context.Background(), client.Notification{User: "ann", Title: "Sent while she was away"}); err != nil {
		log.Fatal(err)
	}

	ctx, stop := context.WithCancel(context.Background())
	signer := client.Signer{Secret: os.Getenv("BELFRY_JWT_SECRET")}
	err = belfry.Listen(ctx, client.ListenOptions{Token: signer.Source("ann")}, func(event client.Event) error {
		switch event.Type {
		case client.EventNotification:
			fmt.Println(event.Title)
		case client.EventSynced:
			stop() // a real listener would stay
		}
		return nil
	})
	if stop(); err != nil {
		log.Fatal(err)
	}
	// Output: Sent while she was away
}
