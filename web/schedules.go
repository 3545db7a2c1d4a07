package web

import (
	"encoding/json"
	"net/http"

	"github.com/belfry-hub/belfry/notification"
	"github.com/belfry-hub/belfry/queue"
	"github.com/labstack/echo/v4"
)

// describeSchedule returns the notification, with its schedule's name and times.
func describeSchedule(task *queue.Task) json.RawMessage {
	b := task.Notification.JSON()
	b = notification.AppendText(b[:len(b)-1], "schedule", task.Name)
	b = notification.AppendText(b, "at", timestamp(task.At))
	b = notification.AppendText(b, "cron", task.Notification.Cron)
	return append(notification.AppendText(b, "timezone", task.Notification.Timezone), '}')
}

func (s *server) getSchedule(c echo.Context) error {
	name, err := param(c, "schedule", notification.CheckName)
	if err != nil {
		return err
	}
	task, err := s.store.GetSchedule(c.Request().Context(), name)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, describeSchedule(task))
}

func (s *server) cancelSchedule(c echo.Context) error {
	name, err := param(c, "schedule", notification.CheckName)
	if err != nil {
		return err
	}
	if err := s.store.Cancel(c.Request().Context(), name); err != nil {
		return err
	}
	return answer(c, http.StatusOK, object{"status": "cancelled"})
}
