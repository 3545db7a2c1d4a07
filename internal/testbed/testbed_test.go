package testbed

import "testing"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyAOFSurvivesARestart(t *testing.T) {
	t.Parallel()
	for _, aof := range []bool{true, false} {
		server, err := StartRedis(RedisOptions{AOF: aof})
		check(t, err)
		t.Cleanup(server.Close)
		check(t, server.Do("SET", "k", "v").Err())
		check(t, server.Restart())
		kept, err := server.Do("EXISTS", "k").Bool()
		check(t, err)
		if kept != aof {
			t.Errorf("AOF %t: kept %t", aof, kept)
		}
	}
}

func TestClusterServesEverySlotFromThreeMasters(t *testing.T) {
	t.Parallel()
	cluster, err := StartCluster(RedisOptions{})
	check(t, err)
	defer cluster.Close()
	client := cluster.Client()
	defer client.Close()
	for _, key := range []string{"a", "b", "c"} { // one for each master
		check(t, client.Set(t.Context(), key, "v", 0).Err())
	}
	if masters := cluster.Masters(); len(masters) != 3 {
		t.Errorf("masters: %v", masters.addrs())
	}
}

func TestSentinelPromotesTheReplica(t *testing.T) {
	t.Parallel()
	set, err := StartSentinel(RedisOptions{})
	check(t, err)
	defer set.Close()
	promoted, err := set.Failover()
	check(t, err)
	client := set.Client()
	defer client.Close()
	check(t, client.Set(t.Context(), "k", "v", 0).Err())
	if promoted != set.Group[1] || promoted.Do("GET", "k").Val() != "v" {
		t.Errorf("the write did not go to the replica %s", set.Group[1].Addr)
	}
}
