-- Takes these off the fronts of the lists. KEYS: log, by_use, ... ARGV: ttl, ...
local log, by_use, ttl = take(KEYS), take(KEYS), take(ARGV)

---Marks the context as used just now, if it exists.
---@return boolean is_new
local function touch()
  if redis.call('EXPIRE', log, ttl) == 0 then
    return false
  end
  local is_new = redis.call('ZADD', by_use, now(), log) == 1
  redis.call('EXPIRE', by_use, ttl)
  return is_new
end

