FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# What belfry version prints, as in --build-arg VERSION=v0.1.0.
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w -X main.version=$VERSION" -o /belfry ./cmd/belfry

FROM scratch
# Webhooks, a JWKS and rediss:// need the certificate roots.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /belfry /usr/local/bin/belfry
ENV PATH=/usr/local/bin
USER 65532:65532
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["belfry", "health"]
ENTRYPOINT ["belfry"]
CMD ["serve"]
