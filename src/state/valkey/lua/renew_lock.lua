-- An expiry of 0 releases the lock.
local lock, holder, seconds = KEYS[1], ARGV[1], ARGV[2]
if redis.call('GET', lock) == holder then
  redis.call('EXPIRE', lock, seconds)
end
