package examples_test

import (
	"strings"
	"testing"

	"github.com/belfry-hub/belfry/internal/testbed"
)

func TestReadmeLeadsFromDevToOwnPage(t *testing.T) {
	t.Parallel()
	dev := must(testbed.Start(testbed.Settings{}.Command(belfry, "dev", "--addr=127.0.0.1:0", "--dir", t.TempDir())))
	t.Cleanup(func() { check(dev.Stop()) })
	export := must(dev.Await(`export .*\n`))[0]

	file := save(t, "app.mjs", snippet(t, "README.md", "js", "createServer"))
	backend := start(t, testbed.Settings{"PORT": must(testbed.FreePort())}.Command("sh", "-c", export+`exec node "$0"`, file))
	app := must(backend.Await(`Open (\S+)\n`))[1]

	fetch(t, "POST", app+"/ship", "", "")
	page := openPage(t, app)
	page.expect("Your order has shipped") // replayed
	page.next("synced")
	fetch(t, "POST", app+"/ship", "", "")
	page.expect("Your order has shipped") // live

	printed := shell(t, nil, export+snippet(t, "README.md", "sh", "curl")+`curl "$BELFRY_URL/v1/users/demo/inbox" -H "Authorization: Bearer $BELFRY_API_KEY"`)
	if !strings.Contains(printed, `"unread":1`) {
		t.Errorf("after the README's curl, the demo's inbox is %s", printed)
	}
}
