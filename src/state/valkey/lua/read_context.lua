touch()
return redis.call('GETRANGE', log, ARGV[1], ARGV[2])
