local id, token, lease_seconds = unpack(ARGV)
local log, lease = keys_of(id)
local state = state_of(id)
if not state or redis.call('EXISTS', log) == 0 then
  return 'behind'
end
if state ~= token then
  return 'taken'
end

redis.call('EXPIRE', log, ttl)
redis.call('EXPIRE', index, ttl)
local standing = redis.call('GET', lease) or 'running'
redis.call('SET', lease, standing, 'EX', lease_seconds)
return standing == 'cancelled' and 'cancelled' or 'current'
