return redis.call('GETRANGE', KEYS[1], ARGV[1], ARGV[2])
