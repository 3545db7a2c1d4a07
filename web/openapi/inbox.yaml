# openapi.go repeats each of these under /v1/users/{user}/inbox, for the API key.
paths:
  /v1/inbox:
    get:
      <<: &asUser
        tags: [inbox]
        security: [{token: []}]
      operationId: listInbox
      summary: List an inbox, newest first
      parameters:
        - {name: unread, in: query, description: Only what is unread., schema: {type: boolean, default: false}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/page"
      responses:
        "200":
          description: A page of notifications.
          content:
            application/json:
              schema:
                type: object
                required: [notifications, unread, cursor]
                properties:
                  notifications: {type: array, maxItems: 100, items: {$ref: "#/components/schemas/InboxEntry"}}
                  unread: {$ref: "#/components/schemas/Tally", description: In the whole inbox.}
                  cursor: {$ref: "#/components/schemas/Cursor", description: Has passed everything in the inbox.}
                  next: {$ref: "#/components/schemas/Next"}
        "429": &rateLimited {$ref: "#/components/responses/RateLimited"}

  /v1/inbox/read:
    post:
      <<: &change
        <<: *asUser
        requestBody: {$ref: "#/components/requestBodies/Selection"}
        responses: &counted
          "200": {$ref: "#/components/responses/Unread"}
          "429": *rateLimited
      operationId: markRead
      summary: Mark notifications as read
  /v1/inbox/unread:
    post:
      <<: *change
      operationId: markUnread
      summary: Mark notifications as unread
  /v1/inbox/remove:
    post:
      <<: *change
      operationId: remove
      summary: Remove notifications

  /v1/inbox/snooze:
    post:
      <<: *asUser
      operationId: snooze
      summary: Hide notifications for a while
      description: Each is then delivered anew under the same `id`, unread and `woken`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [ids]
              properties:
                ids: {$ref: "#/components/schemas/Names"}
                delay: {$ref: "#/components/schemas/Duration"}
                at: {$ref: "#/components/schemas/Time"}
              oneOf: [{required: [delay]}, {required: [at]}]
            example: {ids: [receipt-7], delay: 1h}
      responses:
        <<: *counted
        "409": {$ref: "#/components/responses/Limit"}

  /v1/inbox/follows:
    get:
      <<: *asUser
      operationId: listFollows
      summary: List the followed topics
      responses:
        "200":
          description: All of them.
          content:
            application/json:
              schema:
                type: object
                required: [follows]
                properties:
                  follows: {type: array, maxItems: 256, items: {$ref: "#/components/schemas/Word"}}
        "429": *rateLimited

  /v1/inbox/follows/{topic}:
    parameters:
      - $ref: "#/components/parameters/topic"
    put:
      <<: *asUser
      operationId: follow
      summary: Follow a topic
      description: From now on the inbox gets a copy of the topic's notifications. A token must grant the topic.
      responses:
        "200": {$ref: "#/components/responses/Following"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Limit"}
        "429": *rateLimited
    delete:
      <<: *asUser
      operationId: unfollow
      summary: Stop following a topic
      responses:
        "200": {$ref: "#/components/responses/Following"}
        "429": *rateLimited

components:
  requestBodies:
    Selection:
      required: true
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            properties:
              ids: {$ref: "#/components/schemas/Names"}
              all: {type: boolean, description: Everything that is not snoozed.}
              cursor: {$ref: "#/components/schemas/Cursor", description: "With `all`: spare what came after this."}
            oneOf:
              - required: [ids]
              - {required: [all], properties: {all: {const: true}}}
            dependentSchemas:
              cursor: {not: {required: [ids]}}
          examples:
            some: {value: {ids: [receipt-7]}}
            all: {value: {all: true}}
  responses:
    Unread:
      description: How many are unread now.
      content:
        application/json:
          schema: {type: object, required: [unread], properties: {unread: {$ref: "#/components/schemas/Tally"}}}
          example: {unread: 2}
    Following:
      description: How things stand now.
      content:
        application/json:
          schema:
            type: object
            required: [topic, following]
            properties:
              topic: {$ref: "#/components/schemas/Word"}
              following: {type: boolean}
