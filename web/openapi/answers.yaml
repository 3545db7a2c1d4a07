# A notification as Belfry gives it back.
components:
  schemas:
    InboxEntry:
      type: object
      required: [id, priority, sent_at, read]
      properties:
        read: {type: boolean}
        <<: &entry
          <<: &content
            id: {$ref: "#/components/schemas/Name"}
            priority: {$ref: "#/components/schemas/Priority"}
            title: {type: string}
            body: {type: string}
            kind: {type: string}
            url: {type: string}
            data: {description: "Any JSON value, as it was sent."}
            key: {$ref: "#/components/schemas/Name"}
            expires_at: {$ref: "#/components/schemas/Timestamp"}
          sent_at: {$ref: "#/components/schemas/Timestamp"}
          replaces: {$ref: "#/components/schemas/Name", description: The id of the older one with this key.}
          schedule: {$ref: "#/components/schemas/Name", description: The schedule that fired.}
          topic: {$ref: "#/components/schemas/Word", description: The followed topic that this was copied from.}
          source_id: {$ref: "#/components/schemas/Name", description: The id of what this is a copy or a fallback of.}
          woken: {type: boolean, const: true, description: It came back after a snooze.}

    TraceEntry:
      description: Of the content, only the title is given.
      type: object
      required: [id, priority, sent_at, state]
      properties:
        <<: *entry
        state:
          type: string
          enum: [waiting, delivered, read, snoozed, replaced, removed, expired, trimmed]
          description: What is `waiting` has not been acknowledged by any of the user's clients.

    WebhookJob:
      type: object
      required: [id, priority, sent_at, attempt]
      properties: &job
        <<: *content
        sent_at: {$ref: "#/components/schemas/Timestamp"}
        attempt: {type: integer, minimum: 1}
        schedule: {$ref: "#/components/schemas/Name", description: The schedule that fired.}
        source_id: {$ref: "#/components/schemas/Name", description: "Of a fallback: the notification that stayed unread."}
        user: {$ref: "#/components/schemas/Name", description: "Of a fallback: who left it unread."}
    Job:
      type: object
      required: [id, priority, sent_at, attempt, receipt]
      properties:
        <<: *job
        receipt: {type: string, description: "Completes, retries or extends the job while its lease holds."}
    DeadJob:
      type: object
      required: [id, priority, sent_at, attempt]
      properties:
        <<: *job
        reason: {type: string, description: Why the last attempt failed.}

    Schedule:
      type: object
      required: [schedule, at, priority]
      properties:
        <<: *content
        schedule: {$ref: "#/components/schemas/Name", description: Names that Belfry makes start with `~`.}
        at: {$ref: "#/components/schemas/Timestamp", description: When it fires next.}
        cron: {type: string}
        timezone: {type: string}
        user: {$ref: "#/components/schemas/Name"}
        users: {type: array, items: {$ref: "#/components/schemas/Name"}}
        topic: {$ref: "#/components/schemas/Word"}
        queue: {$ref: "#/components/schemas/Word"}
        ttl: {type: string, examples: [1h30m0s]}
        transient: {type: boolean, const: true}
        fallback:
          type: object
          required: [after, queue]
          properties:
            after: {type: string, examples: [5m0s]}
            queue: {$ref: "#/components/schemas/Word"}
