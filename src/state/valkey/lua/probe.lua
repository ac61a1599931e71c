redis.call('SET', KEYS[1], '')
redis.call('DEL', KEYS[1])
