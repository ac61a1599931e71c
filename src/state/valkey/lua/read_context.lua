-- ARGV: that of contexts.lua, the first offset, the last offset.
touch()
return redis.call('GETRANGE', log, ARGV[1], ARGV[2])
