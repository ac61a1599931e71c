-- Takes these off the fronts of the lists. KEYS: index, by_end, log_prefix, ... ARGV: ttl, max_runs, ...
--
-- The hash `index` has these fields:
--   info:ID   what a list shows of the run, sealed
--   state:ID  its writer's token while it is under way, and then "BYTES TRIMMABLE_BYTES"
--   bytes     the sum of BYTES
local index, by_end, log_prefix = take(KEYS), take(KEYS), take(KEYS)
local ttl, max_runs = take(ARGV), tonumber(take(ARGV))

---@param id string
---@return string log
---@return string lease
local function keys_of(id)
  return log_prefix .. id, log_prefix .. id .. ':lease'
end

---@param id string
---@return string|false
local function state_of(id)
  return redis.call('HGET', index, 'state:' .. id)
end

---Returns nothing for a run that has not ended.
---@param state string|false
---@return string? bytes
---@return string? trimmable_bytes
local function size_in(state)
  return string.match(state or '', '^(%d+) (%d+)$')
end

---@param id string
local function unlist(id)
  local bytes = size_in(state_of(id))
  if bytes then
    redis.call('HINCRBY', index, 'bytes', 0 - bytes)
  end
  redis.call('HDEL', index, 'info:' .. id, 'state:' .. id)
  redis.call('ZREM', by_end, id)
end

---@param id string
local function delete(id)
  unlist(id)
  redis.call('UNLINK', keys_of(id))
end

---@param id string
---@param info string
---@param state string
local function list(id, info, state)
  redis.call('HSET', index, 'info:' .. id, info, 'state:' .. id, state)
  redis.call('EXPIRE', index, ttl)
  redis.call('EXPIRE', (keys_of(id)), ttl)
end

---Lists a run as ended, and deletes the oldest ones past the limit.
---@param id string
---@param info string
---@param size string
---@return integer callers_bytes
local function list_as_ended(id, info, size)
  list(id, info, size)
  redis.call('ZADD', by_end, now(), id)
  redis.call('EXPIRE', by_end, ttl)
  for _, oldest in ipairs(redis.call('ZRANGE', by_end, 0, -max_runs - 1)) do
    delete(oldest)
  end
  return redis.call('HINCRBY', index, 'bytes', (size_in(size)))
end

